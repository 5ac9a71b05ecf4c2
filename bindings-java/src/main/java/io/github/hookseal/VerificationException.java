package io.github.hookseal;

/** A request is refused. The cause is for the log, never for the sender. */
public final class VerificationException extends HooksealException {
    private static final long serialVersionUID = 1;

    VerificationException(ErrorCode code, String message, boolean hasTrace) {
        super(code, message, null, hasTrace);
    }
}
