"""The routes, the token, and errors that name their cause."""

import json
import logging
import secrets
import traceback
from typing import Annotated, Any

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Depends, FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from jodem_dst import __version__
from jodem_dst.core.schema import Schema
from jodem_dst.errors import JodemError, invalid
from jodem_dst.server.messages import Health, Refusal, UpdateReply, UpdateRequest
from jodem_dst.server.service import Service
from jodem_dst.utils.cpu import usable_cores

MAX_BODY = 8 * 2**20
"""In bytes. A snapshot of the longest utterances, with every character escaped, still fits."""
_LEAST_THREADS = 4
"""So that one very long utterance does not hold up every other client."""
_LONGEST_DETAIL = 1000


def create_app(service: Service, token: str | None = None) -> FastAPI:
    """Build the application. With a `token`, every route under /v1 asks for it."""
    # FastAPI's pages of documentation load scripts from other hosts, so only the JSON is served.
    app = FastAPI(title="JoDeM", version=__version__, docs_url=None, redoc_url=None)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BODY)
    threads = CapacityLimiter(max(_LEAST_THREADS, usable_cores()))
    routes = APIRouter(
        prefix="/v1",
        dependencies=[Depends(_bearer_check(token))] if token else [],
        responses={401: {"model": Refusal}} if token else {},
    )

    @app.exception_handler(RequestValidationError)
    async def refuse(request: Request, error: RequestValidationError) -> Response:
        return _refusal(422, _cause(error))

    @app.get("/health")
    async def health() -> Health:
        """Answer once the model is loaded."""
        return Health(status="ok", version=__version__)

    @routes.get("/schema")
    async def schema() -> Schema:
        """Give the schema that is tracked, as a schema file holds it."""
        return service.tracker.schema

    @routes.post(
        "/update",
        response_model=UpdateReply,
        responses={413: {"description": "The body is over 8 MiB."}, 422: {"model": Refusal}},
    )
    async def update(turn: UpdateRequest) -> Response:
        """Read a user turn."""
        try:
            return _json(200, await to_thread.run_sync(service.update, turn, limiter=threads))
        except JodemError as error:
            return _refusal(422, str(error))
        except Exception as error:  # Its message may quote the user, so only its place is logged.
            place = "".join(traceback.format_tb(error.__traceback__))
            logging.getLogger("uvicorn.error").error("%s in\n%s", type(error).__name__, place)
            return _refusal(500, "The tracker failed on this turn. The last snapshot still holds.")

    app.include_router(routes)
    return app


def _bearer_check(token: str) -> Any:
    scheme = HTTPBearer(auto_error=False)

    async def check(given: Annotated[HTTPAuthorizationCredentials | None, Depends(scheme)]) -> None:
        if not (given and secrets.compare_digest(given.credentials.encode(), token.encode())):
            detail = "The token is missing or wrong. Send `Authorization: Bearer TOKEN`."
            raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})

    return check


def _cause(error: RequestValidationError) -> str:
    fault = error.errors()[0]
    if fault["type"] == "json_invalid":
        return f"The body is not JSON: {fault['ctx']['error']}."
    if len(fault["loc"]) == 1:
        return 'Send an object such as {"user": "Hello"}, with `Content-Type: application/json`.'
    return str(invalid("The request", error)).replace("body.", "", 1)


def _refusal(status: int, detail: str) -> Response:
    return _json(status, {"detail": detail[:_LONGEST_DETAIL]})


def _json(status: int, data: object) -> Response:
    # In ASCII, because half of a surrogate pair is valid JSON and has no UTF-8.
    return Response(json.dumps(data), status, media_type="application/json")
