"""How text looks, which Word may set on the text itself, in its style, or in a style behind that."""

from footnoted.readers.word.elements import Element, attribute, find, is_on, name_of, value

Settings = dict[str, str]

MAX_ANCESTORS = 20

# Word knows these styles even where a file does not define them.
_BUILT_IN = {name: {"vertAlign": "superscript"} for name in ("FootnoteReference", "EndnoteReference")}


class Styles:
    def __init__(self, root: Element) -> None:
        styles = root.findall("{*}style")
        self._elements = {attribute(style, "styleId"): style for style in styles}
        self._resolved: dict[str, Settings] = {}
        defaults = (style for style in styles if is_on(attribute(style, "default") or None))
        self._default = next(
            (attribute(style, "styleId") for style in defaults if attribute(style, "type") == "paragraph"), ""
        )

    def of_paragraph(self, paragraph: Element) -> Settings:
        """With the style's id as "style" and its name, in lower case, as "name"."""
        style = value(paragraph, "pPr/pStyle") or self._default
        return {**self._of_style(style), **_paragraph_settings(paragraph), "style": style}

    def of_run(self, run: Element, paragraph: Settings) -> Settings:
        own = _run_settings(run)
        if not own:
            return paragraph
        return {**paragraph, **self._of_style(own.get("rStyle", "")), **own}

    def _of_style(self, style_id: str) -> Settings:
        if style_id not in self._resolved:
            settings = dict(_BUILT_IN.get(style_id, {}))
            for style in reversed(self.ancestry(style_id)):
                settings |= _paragraph_settings(style) | _run_settings(style)
                settings["name"] = (value(style, "name") or "").lower()
            self._resolved[style_id] = settings
        return self._resolved[style_id]

    def ancestry(self, style_id: str) -> list[Element]:
        """The style, and then those that it is based on."""
        styles: list[Element] = []
        while style_id in self._elements and len(styles) < MAX_ANCESTORS:
            styles.append(self._elements[style_id])
            style_id = value(styles[-1], "basedOn") or ""
        return styles


def fill_of(shading: Element | None) -> str:
    """Its colour in hexadecimal, or a word where it has no one colour. Empty where it paints nothing."""
    if shading is None or (pattern := attribute(shading, "val")) == "nil":
        return ""
    if pattern not in ("", "clear"):
        return attribute(shading, "color") or "auto" if pattern == "solid" else pattern
    return attribute(shading, "fill").removeprefix("auto") or attribute(shading, "themeFill")


def _paragraph_settings(holder: Element) -> Settings:
    found = {
        path.rpartition("/")[2]: value(holder, path)
        for path in ("pPr/outlineLvl", "pPr/numPr/numId", "pPr/numPr/ilvl")
    }
    if (shading := find(holder, "pPr/shd")) is not None:
        found["paragraphShd"] = fill_of(shading)
    return {name: setting for name, setting in found.items() if setting is not None}


def _run_settings(holder: Element) -> Settings:
    settings = {}
    # A run in an equation has two sets of properties.
    for properties in holder.iterchildren("{*}rPr"):
        for child in properties.iterchildren("{*}*"):
            name = name_of(child)
            settings[name] = fill_of(child) if name == "shd" else attribute(child, "val")
        if (fonts := find(properties, "rFonts")) is not None:
            for slot in ("ascii", "hAnsi"):
                if font := attribute(fonts, slot + "Theme") or attribute(fonts, slot):
                    settings[slot] = font
    return settings
