"""The websockets, and what each of them follows."""

from django.urls import URLPattern

websocket_urlpatterns: list[URLPattern] = []
