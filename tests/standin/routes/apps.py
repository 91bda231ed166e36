"""GitHub Apps and OAuth: the manifest flow, installation tokens that are held to their limits, and sign-in.

A browser on these pages is `github.extra["visitor"]` (default `maintainer`), who agrees to everything at once.
"""

import base64
import hashlib
import json
import secrets
from dataclasses import dataclass, field
from functools import cache
from urllib.parse import urlencode

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from flask import Blueprint, g, redirect, request

from gardener.demo.standin import shapes
from gardener.demo.standin.rest import REPO, fail, paged
from gardener.demo.standin.shapes import PREFIX

routes = Blueprint("apps", __name__, url_prefix="")
THEN = "2026-01-01T00:00:00Z"


@cache
def private_key():
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def pem():
    forms = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
    return private_key().private_bytes(*forms).decode()


@dataclass
class App:
    manifest: dict
    slug: str = "gardener-test"
    id: int = 7
    client_id: str = "Iv1.standin"
    client_secret: str = "standin-client-secret"
    code: str = field(default_factory=lambda: secrets.token_hex(20))
    installed: list = field(default_factory=list)
    tokens: dict = field(default_factory=dict)  # token -> what was asked for it

    @property
    def permissions(self):
        return self.manifest["default_permissions"]


def authenticates(view):
    view.authenticates = True
    return view


def registered():
    return g.standin.extra.get("app") or fail(404)


def signed():
    """The App, if the request carries its signature in the form that GitHub demands."""
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    try:
        claims = jwt.decode(token, private_key().public_key(), ["RS256"], options={"require": ["exp", "iat", "iss"]})
    except jwt.PyJWTError:
        claims = None
    if scheme != "Bearer" or not claims or str(claims["iss"]) != str(registered().id):
        fail(401, "A JSON web token could not be decoded")
    return registered()


def installation(app):
    return shapes.links(g.origin, "access_tokens repositories html") | {
        "id": 70,
        "app_id": app.id,
        "app_slug": app.slug,
        "target_id": shapes.user_id("acme"),
        "target_type": "Organization",
        "permissions": app.permissions,
        "events": app.manifest.get("default_events", []),
        "repository_selection": "selected",
        **dict.fromkeys(("created_at", "updated_at"), THEN),
        **dict.fromkeys(("account", "single_file_name", "suspended_at", "suspended_by")),
    }


@routes.before_app_request
def hold_to_limits():
    app = g.standin.extra.get("app")
    asked = app and request.authorization and app.tokens.get(request.authorization.token)
    if asked and "full_name" in g:
        names = asked.get("repositories") or [name.split("/")[1] for name in app.installed]
        if g.full_name not in app.installed or g.full_name.split("/")[1] not in names:
            fail(404)
        if request.method != "GET" and "write" not in asked.get("permissions", app.permissions).values():
            fail(403, "Resource not accessible by integration")


@routes.post("/settings/apps/new")
@routes.post("/organizations/<organisation>/settings/apps/new")
def register(organisation=None):
    manifest = json.loads(request.form["manifest"])
    if "url" not in manifest or "url" not in manifest.get("hook_attributes", {"url": ""}):
        fail(422, "url wasn't supplied")
    app = g.standin.extra["app"] = App(manifest)
    return redirect(f"{manifest['redirect_url']}?{urlencode({'code': app.code, 'state': request.args['state']})}")


@routes.post(f"{PREFIX}/app-manifests/<code>/conversions")
@authenticates
def convert(code):
    app = registered()
    if code != app.code:
        fail(404)
    app.code = None
    return {
        "id": app.id,
        "node_id": "A_7",
        "slug": app.slug,
        "name": app.manifest["name"],
        "description": app.manifest["description"],
        "owner": shapes.user("acme"),
        "external_url": app.manifest["url"],
        "html_url": f"{g.origin}/github-apps/{app.slug}",
        "permissions": app.permissions,
        "events": app.manifest.get("default_events", []),
        "client_id": app.client_id,
        "client_secret": app.client_secret,
        "webhook_secret": "standin-webhook-secret" if "hook_attributes" in app.manifest else None,
        "pem": pem(),
        **dict.fromkeys(("created_at", "updated_at"), THEN),
    }, 201


@routes.get("/github-apps/<slug>/installations/new")
def install(slug):
    app = registered()
    for repository in g.standin.hub.repositories.values():
        app.installed.append(repository.full_name)
        repository.roles[f"{slug}[bot]"] = "write"
    return redirect(f"{app.manifest['setup_url']}?installation_id=70&setup_action=install")


@routes.get(f"{PREFIX}/app/installations")
@authenticates
def installations():
    app = signed()
    return paged([app] if app.installed else [], installation)


@routes.get(f"{PREFIX}{REPO}/installation")
@authenticates
def installation_of_repository():
    app = signed()
    return installation(app) if g.full_name in app.installed else fail(404)


@routes.post(f"{PREFIX}/app/installations/<int:number>/access_tokens")
@authenticates
def mint(number):
    app, token = signed(), f"ghs_{secrets.token_hex(18)}"
    if any(app.permissions.get(name) not in (level, "write") for name, level in request.json["permissions"].items()):
        fail(422, "The permissions requested are not granted to this installation.")
    app.tokens[token] = request.json
    g.standin.hub.tokens[token] = f"{app.slug}[bot]"
    return {"token": token, "expires_at": "2100-01-01T00:00:00Z"}, 201


@routes.get(f"{PREFIX}/installation/repositories")
def installed_repositories():
    repositories = [g.standin.hub.repositories[name] for name in registered().installed]
    return paged(repositories, shapes.repository, key="repositories")


@routes.get("/login/oauth/authorize")
def authorize():
    code = secrets.token_hex(10)
    g.standin.extra[code] = g.standin.extra.get("visitor", "maintainer"), request.args.to_dict()
    return redirect(f"{request.args['redirect_uri']}?{urlencode({'code': code, 'state': request.args['state']})}")


@routes.post("/login/oauth/access_token")
def exchange():
    login, asked = g.standin.extra.pop(request.form["code"], (None, {}))
    challenge = base64.urlsafe_b64encode(hashlib.sha256(request.form["code_verifier"].encode()).digest()).rstrip(b"=")
    if request.form["client_secret"] != App.client_secret:
        return {"error": "incorrect_client_credentials"}
    if not login or challenge.decode() != asked["code_challenge"]:
        return {"error": "bad_verification_code"}
    return {"access_token": g.standin.token_for(login), "token_type": "bearer", "scope": ""}
