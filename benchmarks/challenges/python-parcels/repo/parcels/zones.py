"""Where a postcode lies."""

PREFIXES = {
    "8": "highlands",
    "87": "islands",
    "871": "highlands",
    "39": "islands",
    "46": "highlands",
}


def zone(postcode: str) -> str:
    digits = postcode.replace(" ", "")
    for prefix in PREFIXES:
        if digits.startswith(prefix):
            return PREFIXES[prefix]
    return "mainland"
