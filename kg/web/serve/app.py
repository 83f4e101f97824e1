"""The web application: the SPARQL 1.1 Protocol's query operation at /sparql, and the page at /."""

import contextlib
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO

import flask
import pyoxigraph as ox
from flask import request
from werkzeug import exceptions
from werkzeug.datastructures import MIMEAccept, MultiDict

from kg.errors import InputError
from kg.folder.folder import Folder
from kg.folder.manifest import INDEX
from kg.sparql.cache import index_in
from kg.sparql.formats import GRAPH_FORMATS, RESULT_FORMATS
from kg.sparql.query import Query, prefixes_of
from kg.web.serve.options import ServeOptions
from kg.web.serve.workers import QueryJob, QueryPool, StoppedError

LARGEST_REQUEST = 1 << 20  # bytes

_FORMATS: dict[str, ox.QueryResultsFormat | ox.RdfFormat] = {**RESULT_FORMATS, **GRAPH_FORMATS}
# What clients ask for besides each format's own media type.
_ALIASES = {
    "json": ["application/json"],
    "xml": ["application/xml"],
    "jsonld": ["application/json"],
    "rdfxml": ["application/xml"],
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def application(folder: Folder, options: ServeOptions, spare: Path) -> flask.Flask:
    """`spare` is where the index goes if the folder is read-only."""

    def index() -> Path:
        if not (path := index_in(folder.path / INDEX, folder) or index_in(spare, folder)):
            raise InputError(f"Neither {folder.path} nor {spare} can be written to, so there is no index.")
        return path

    def answer(job: QueryJob, output: IO[bytes]) -> str | None:
        output.seek(0)
        output.truncate()
        return workers.run(job, index(), prefixes_of(folder.manifest.home), output)

    folder.steadily(index)
    workers = QueryPool(options)
    app = flask.Flask(__name__)
    # A site can point its own name at 127.0.0.1, but the browser then sends that name as the Host.
    app.config.update(TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_FORM_MEMORY_SIZE=LARGEST_REQUEST)

    @app.get("/")
    def page() -> str:
        home = folder.steadily(lambda: folder.manifest.home)
        return flask.render_template(
            "page.html", name=home.name, queries=Query.packaged(), prefixes=prefixes_of(home)
        )

    @app.route("/sparql", methods=["GET", "POST"])
    def sparql() -> flask.Response:
        _refuse_other_sites()
        job = _job()
        # The answer is whole before its first byte is sent, so a status of 200 never hides a cut.
        with contextlib.ExitStack() as cleanup:
            spool = cleanup.enter_context(tempfile.SpooledTemporaryFile(1 << 20))
            if not (format := folder.steadily(lambda: answer(job, spool))):
                raise exceptions.NotAcceptable(
                    f"SELECT and ASK give {', '.join(_offers(RESULT_FORMATS))}. "
                    f"CONSTRUCT and DESCRIBE give {', '.join(_offers(GRAPH_FORMATS))}."
                )
            size = spool.tell()
            spool.seek(0)
            response = flask.send_file(spool, _media_type(format), conditional=False)
            cleanup.pop_all()  # the response closes it
        response.content_length = size
        response.vary.add("Accept")
        return response

    @app.errorhandler(InputError)
    def bad_query(error: InputError) -> flask.Response:
        return flask.Response(f"{error}\n", 400, mimetype="text/plain")

    @app.errorhandler(StoppedError)
    def stopped(error: StoppedError) -> flask.Response:
        return flask.Response(f"{error}\n", 503, mimetype="text/plain")

    @app.errorhandler(exceptions.HTTPException)
    def refused(error: exceptions.HTTPException) -> flask.Response:
        return flask.Response(f"{error.description}\n", error.code, error.get_headers(), "text/plain")

    @app.after_request
    def guarded(response: flask.Response) -> flask.Response:
        response.headers.update(_HEADERS)
        return response

    return app


def _refuse_other_sites() -> None:
    """A browser keeps the answer from another site anyway, but the time that it takes would tell too."""
    own = f"http://{request.host}"
    site = request.headers.get("Sec-Fetch-Site", "none")
    if request.headers.get("Origin", own) != own or site not in ("same-origin", "none"):
        raise exceptions.Forbidden("This endpoint does not answer other sites' pages.")


def _job() -> QueryJob:
    fields = MultiDict(request.args)
    if request.method == "POST":
        if request.mimetype == "application/sparql-query":
            try:
                fields.add("query", request.get_data().decode())
            except UnicodeDecodeError:
                raise InputError("The query must be in UTF-8.") from None
        elif request.mimetype == "application/x-www-form-urlencoded":
            fields.update(request.form)
        elif request.mimetype != "application/sparql-update":
            raise exceptions.UnsupportedMediaType(
                "Post application/sparql-query or application/x-www-form-urlencoded."
            )
    if "update" in fields or request.mimetype == "application/sparql-update":
        raise exceptions.Forbidden("This endpoint is read-only.")
    if len(fields.getlist("query")) != 1:
        raise InputError("Send exactly one query, as in /sparql?query=ASK%7B%7D.")
    # Beyond the protocol: $name=text fills a parameter.
    values = {name[1:]: value for name, value in fields.items() if name.startswith("$")}
    return QueryJob(
        Query(fields["query"]).bound(values) if values else Query(fields["query"]),
        _negotiated(RESULT_FORMATS),
        _negotiated(GRAPH_FORMATS),
        fields.getlist("default-graph-uri"),
        fields.getlist("named-graph-uri"),
    )


def _negotiated(formats: Mapping[str, object]) -> str | None:
    offers = _offers(formats)
    # Everything is UTF-8, and werkzeug would take a charset for part of the type.
    ranges = [(kind.partition(";")[0], quality) for kind, quality in request.accept_mimetypes]
    best = MIMEAccept(ranges or [("*/*", 1)]).best_match(offers)
    return offers[best] if best else None


def _offers(formats: Mapping[str, object]) -> dict[str, str]:
    """The format that each media type gets, the default first."""
    return {kind: name for name in formats for kind in (_media_type(name), *_ALIASES.get(name, ()))}


def _media_type(format: str) -> str:
    return _FORMATS[format].media_type.partition(";")[0]
