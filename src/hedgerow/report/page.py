"""An analysis as one HTML page: its JSON, and the script that shows it."""

import json

from jinja2 import Environment, PackageLoader, StrictUndefined

from hedgerow.analysis import Results
from hedgerow.parallel import both
from hedgerow.report.document import document
from hedgerow.report.packing import node_columns


def render(analysis: Results) -> str:
    """The page. Everything in it is escaped, and nothing in it is fetched."""
    loader = PackageLoader("hedgerow.report")
    environment = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    found, nodes = both(lambda: document(analysis, for_page=True), lambda: node_columns(analysis))
    if not analysis.shows_roles:
        found |= {"roles": [], "role_details": None, "barcode": None}
    found["with_features"] = analysis.data.features is not None
    found["nodes"] = nodes
    text = json.dumps(found, separators=(",", ":"), allow_nan=False, ensure_ascii=False)
    return environment.get_template("report.html").render(
        found,
        hides_ids=analysis.hides_ids,
        # Inside a script element, only "<" can end the text.
        json=text.replace("<", r"\u003c").encode(errors="backslashreplace").decode(),
        source=lambda name: loader.get_source(environment, name)[0],
    )
