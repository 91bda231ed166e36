from django.urls import path

from gardener.retro import views

app_name = "retro"
urlpatterns = [
    path("", views.report, name="report"),
    path("<int:pk>/", views.report, name="report"),
    path("<int:pk>/start/", views.start, name="start"),
    path("<int:pk>/settings/", views.settings, name="settings"),
    path("<int:pk>/sources/", views.sources, name="sources"),
]
