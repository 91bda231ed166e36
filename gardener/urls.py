from django.urls import include, path

urlpatterns = [
    path("", include("gardener.accounts.urls")),
]
