package io.github.hookseal;

/** Any failure of hookseal's. Its message says what to do, and is safe to log. */
public class HooksealException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Why it failed. */
    private final ErrorCode code;

    HooksealException(ErrorCode code, String message, Throwable cause, boolean hasTrace) {
        super(message, cause, true, hasTrace);
        this.code = code;
    }

    /** Why it failed, for programs. */
    public ErrorCode code() {
        return code;
    }
}
