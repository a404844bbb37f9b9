"""Pictures that are safe in any page, and small enough for it."""

import base64
import io
import re

from PIL import Image, ImageOps

KINDS = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
FORMATS = ["PNG", "JPEG", "GIF", "WEBP", "BMP"]
LARGEST = 400_000  # bytes; a larger picture is scaled down
LARGEST_SVG = 3_000_000
LONGEST_SIDE, MOST_PIXELS = 1400, 80_000_000
INLINE = re.compile(r"data:(image/[\w+]+);base64,([\w+/=]+)", re.ASCII)


def is_inline_picture(address: str) -> bool:
    return bool((found := INLINE.fullmatch(address)) and found[1] in KINDS)


def as_address(kind: str, content: str) -> str:
    return f"data:{kind};base64,{content}"


def fitted(raw: bytes) -> tuple[str, str] | None:
    """Gives a picture's media type and base64, or None if it is none that can be shown."""
    if b"<svg" in raw[:2000]:  # in an <img>, it runs no script
        return ("image/svg+xml", base64.b64encode(raw).decode()) if len(raw) < LARGEST_SVG else None
    try:
        picture = Image.open(io.BytesIO(raw), formats=FORMATS)
        kind = picture.get_format_mimetype() or ""
        if len(raw) > LARGEST or kind not in KINDS:
            if picture.width * picture.height > MOST_PIXELS:
                return None
            kind, raw = "image/jpeg", scaled_down(picture)
    except Exception:  # Pillow raises all sorts on damaged input
        return None
    return kind, base64.b64encode(raw).decode()


def fitted_text(content: object) -> tuple[str, str] | None:
    """Does as `fitted`, from a notebook's own form of a picture: base64, or the text of an SVG."""
    if not isinstance(content, str):
        return None
    try:
        return fitted(content.encode() if "<" in content else base64.b64decode(content))
    except ValueError:
        return None


def scaled_down(picture: Image.Image) -> bytes:
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    upright = ImageOps.exif_transpose(picture).convert("RGBA")  # as a phone's photo needs
    on_white = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)
    on_white.convert("RGB").save(packed := io.BytesIO(), "JPEG", quality=80)
    return packed.getvalue()
