"""A database's address. Whatever secret it holds stays out of messages and files."""

import dataclasses
import os
import re
import urllib.parse
from typing import Self

from kg.errors import InputError

USER, PASSWORD = "KG_DB_USER", "KG_DB_PASSWORD"

_ADDRESS = r"(?i)\s*(jdbc:\w+:|[a-z][\w+]+://)|.*\b(password|pwd)\s*="
_SECRET_KEYS = "(?i)user|uid|pass|pwd|secret|token|key|connect"
_FORM = (
    "A database's address must have the form postgresql://host:5432/database, and a store's must begin with "
    f"http:// or https://. Put a database's credentials in ${USER} and ${PASSWORD}."
)


def is_address(given: object) -> bool:
    """Also what is meant for one and has another form, since a message about a path would quote it.

    >>> [*map(is_address, ["mysql+pymysql://db/shop", "Server=db;Pwd=x", "https://db/sparql", "shop.db"])]
    [True, True, False, False]
    """
    is_web = isinstance(given, str) and re.match(r"(?i)\s*https?://", given)
    return isinstance(given, str) and not is_web and bool(re.match(_ADDRESS, given))


def sqlite_path(given: object) -> str | None:
    """
    >>> sqlite_path("sqlite:///shop.db"), sqlite_path("sqlite:////data/shop.db?mode=ro")
    ('shop.db', '/data/shop.db')
    """
    found = isinstance(given, str) and re.match(r"(?i)\s*sqlite3?(?:\+\w+)?:///?([^?]+)", given)
    return found[1] if found else None


@dataclasses.dataclass(frozen=True)
class ServerAddress:
    """
    >>> ServerAddress.of("postgresql://ann:s%40cret@db:5432/shop").scrubbed("No entry for ann with s@cret")
    'No entry for *** with ***'
    """

    scheme: str
    host: str | None
    port: int | None
    database: str
    user: str | None = dataclasses.field(repr=False)
    password: str | None = dataclasses.field(repr=False)
    settings: dict[str, str] = dataclasses.field(repr=False)

    @classmethod
    def of(cls, text: str) -> Self:
        """Credentials in the address come before those in the environment."""
        try:
            parts = urllib.parse.urlsplit(text.strip().removeprefix("jdbc:"))
            port = parts.port
        except ValueError:
            raise InputError(_FORM) from None
        settings = dict(urllib.parse.parse_qsl(parts.query))
        # A / ? or # in a password ends the host early, and would make the rest a name that messages show.
        astray = parts.path + parts.fragment + "@" * ("@" in parts.query)
        if "://" not in text or not parts.scheme or re.search("[@;=]", astray + (parts.hostname or "")):
            raise InputError(_FORM)
        user, password, database = (
            urllib.parse.unquote(part or "") for part in (parts.username, parts.password, parts.path[1:])
        )
        return cls(
            parts.scheme,
            parts.hostname and urllib.parse.unquote(parts.hostname),
            port,
            database,
            settings.pop("user", user) or os.environ.get(USER),
            settings.pop("password", password) or os.environ.get(PASSWORD),
            settings,
        )

    @property
    def name(self) -> str:
        return self.database.rpartition("/")[2] or "database"

    def scrubbed(self, message: str) -> str:
        """A driver's or a server's message, without the credentials that it may quote."""
        others = (value for key, value in self.settings.items() if re.search(_SECRET_KEYS, key))
        secrets = filter(None, [self.user, self.password, os.environ.get(PASSWORD), *others])
        for secret in sorted(secrets, key=len, reverse=True):
            message = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "***", message)
        return message
