"""What a slide's placeholders take from its layout, and the layout's from its master."""

from footnoted.readers.office.archive import Element

_Span = tuple[float, float]
Box = tuple[_Span, _Span]  # From left to right, and from top to bottom.

_ROLES = {"ctrTitle": "title", **{name: name for name in ("title", "sldNum", "dt", "sldImg", "hdr", "ftr")}}


class Layout:
    def __init__(self, slide: Element, layout: Element, master: Element) -> None:
        self.roots = [slide, layout, master]
        self._by_number = {_number(shape): shape for shape in layout.iter("{*}sp") if role_of(shape)}
        self._by_role = {role_of(shape): shape for shape in master.iter("{*}sp")}

    def lineage(self, shape: Element) -> list[Element]:
        """The shape, and the placeholders that it stands for."""
        if not (role := role_of(shape)):
            return [shape]
        shapes = [shape, self._by_number.get(_number(shape)), self._by_role.get(role)]
        return [one for one in shapes if one is not None]

    def frame(self, shape: Element) -> Element:
        """A placeholder that was never moved lies where the layout puts it."""
        paths = ("{*}xfrm/{*}off/../{*}ext/..", "*/{*}xfrm/{*}off/../{*}ext/..")
        return next((one for each in self.lineage(shape) for p in paths for one in each.iterfind(p)), None)

    def box(self, shape: Element) -> Box:
        if (frame := self.frame(shape)) is None:
            return (0, 0), (0, 0)
        corner, size = frame.find("{*}off"), frame.find("{*}ext")
        left, top = float(corner.get("x")), float(corner.get("y"))
        return (left, left + float(size.get("cx"))), (top, top + float(size.get("cy")))


def role_of(shape: Element) -> str:
    """The kind of placeholder, as a master has them. Other shapes have none."""
    placeholder = shape.find("*/{*}nvPr/{*}ph")
    return "" if placeholder is None else _ROLES.get(placeholder.get("type"), "body")


def _number(shape: Element) -> str:
    return str(shape.find("*/{*}nvPr/{*}ph").get("idx", "0"))
