from django.urls import path

from gardener.tasks.views import pages, webhooks

app_name = "tasks"
urlpatterns = [
    path("tasks/", pages.task_list, name="list"),
    path("tasks/<int:pk>/", pages.task_page, name="task"),
    path("tasks/<int:pk>/switch/", pages.task_switch, name="switch"),
    path("tasks/hand-over/", pages.hand_over, name="hand-over"),
    path("tasks/go-on/<int:pk>/", pages.go_on, name="go-on"),
    path("tasks/starters/<int:pk>/", pages.starters, name="starters"),
    path("tasks/webhook/<int:pk>/", webhooks.webhook_settings, name="webhook-settings"),
    path("webhooks/github/", webhooks.webhook, name="webhook"),
    path("webhooks/github/<int:pk>/", webhooks.webhook, name="webhook"),
]
