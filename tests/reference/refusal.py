class Refusal(Exception):
    def __init__(self, code, timestamp=None):
        super().__init__(code)
        self.code = code
        self.timestamp = timestamp
        self.error_class = "config" if code in ("invalid_secret", "invalid_option") else "verification"


def require(condition, code):
    if not condition:
        raise Refusal(code)
