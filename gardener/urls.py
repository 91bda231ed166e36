from django.urls import include, path

urlpatterns = [
    path("", include("gardener.operations.urls")),
    path("scorecard/", include("gardener.scorecard.urls")),
    path("", include("gardener.accounts.urls")),
    path("", include("gardener.desk.urls")),
]
