"""Fetching over HTTP, which always needs a token so that tests exercise credential handling."""

import gzip

from flask import Blueprint, Response, g, request

from gardener.demo.standin.rest import fail, repo

routes = Blueprint("clone", __name__, url_prefix="/<owner>/<name>.git")


@routes.before_request
def require_token():
    if request.authorization is None:
        fail(401, "Requires authentication", {"WWW-Authenticate": 'Basic realm="GitHub"'})
    g.login = g.standin.authenticate()


def upload_pack(*options, stdin=b""):
    allow = ("-c", "uploadpack.allowAnySHA1InWant=true", "-c", "uploadpack.allowFilter=true")
    return repo().git.run(*allow, "upload-pack", "--stateless-rpc", *options, str(repo().path), stdin=stdin)


@routes.get("/info/refs")
def advertise():
    if request.args.get("service") != "git-upload-pack":
        fail(403, "The stand-in takes no pushes")
    body = b"001e# service=git-upload-pack\n0000" + upload_pack("--advertise-refs")
    return Response(body, content_type="application/x-git-upload-pack-advertisement")


@routes.post("/git-upload-pack")
def fetch():
    wants = gzip.decompress(request.data) if request.content_encoding == "gzip" else request.data
    return Response(upload_pack(stdin=wants), content_type="application/x-git-upload-pack-result")
