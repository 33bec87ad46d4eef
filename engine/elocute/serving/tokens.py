"""Short-lived signed tokens: JWTs under a secret that the server shares with whoever admits its users."""

import os
import time
from pathlib import Path

import jwt

from elocute.base.errors import OptionError
from elocute.base.files import read_text
from elocute.wire.errors import ServerError

SECRET_VARIABLE = "ELOCUTE_SECRET"
MAX_SECONDS = 24 * 60 * 60
_MIN_SECRET_BYTES = 32
_ALGORITHM, _AUDIENCE = "HS256", "elocute"
_CLOCK_SKEW_SECONDS = 60


def read_secret(path: Path | None) -> bytes | None:
    """From a file, or else the environment; never from a flag, which any user of the machine could see."""
    text = read_text(path, OptionError) if path else os.environ.get(SECRET_VARIABLE)
    if text is None:
        return None
    if len(secret := os.fsencode(text.strip())) < _MIN_SECRET_BYTES:
        raise OptionError(
            f"the secret needs {_MIN_SECRET_BYTES} characters or more; try `openssl rand -hex 32`"
        )
    return secret


def make_token(secret: bytes, seconds: float, speaker: str | None = None) -> str:
    if not 0 < seconds <= MAX_SECONDS:
        raise OptionError(f"a token must last for some time, and at most {MAX_SECONDS // 3600} hours")
    claims = {"aud": _AUDIENCE, "exp": round(time.time() + seconds)}
    return jwt.encode(claims | ({"sub": speaker} if speaker else {}), _key(secret), _ALGORITHM)


def check_token(secret: bytes, token: object) -> str | None:
    """The speaker to whom the token is tied, if any."""
    if not isinstance(token, str) or not token.isascii():
        raise ServerError("unauthorized", "this server needs a `token` in `start`; `elocute token` makes one")
    try:
        claims = jwt.decode(
            token, _key(secret), [_ALGORITHM], {"require": ["exp"], "verify_iat": False}, audience=_AUDIENCE
        )
    except (jwt.InvalidTokenError, OverflowError, TypeError, RecursionError) as cause:
        expired = isinstance(cause, jwt.ExpiredSignatureError)
        reason = "has expired" if expired else "was not made for this server"
        raise ServerError("unauthorized", f"the token {reason}") from cause
    if int(claims["exp"]) > time.time() + MAX_SECONDS + _CLOCK_SKEW_SECONDS:
        raise ServerError("unauthorized", f"a token may last at most {MAX_SECONDS // 3600} hours")
    speaker: str | None = claims.get("sub")
    return speaker


def _key(secret: bytes) -> jwt.Key:
    return jwt.Key.from_secret(secret, _ALGORITHM)
