"""The Jinja templates of reports/templates/."""

from collections.abc import Callable

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from kembench.host.paths import data_root


def render_template(name: str, escape: Callable[[object], str] | None, /, **values: object) -> str:
    """Every value passes through `escape`, or else through Jinja's escaping for HTML."""
    environment = Environment(
        loader=FileSystemLoader(data_root() / "reports" / "templates"),
        undefined=StrictUndefined,
        autoescape=escape is None,
        finalize=escape,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template(name).render(**values)
