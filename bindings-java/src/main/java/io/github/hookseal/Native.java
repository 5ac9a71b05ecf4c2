package io.github.hookseal;

/** The one way into the native library. */
final class Native {
    static final byte[] NO_BODY = {};

    // A failure is kept and not thrown from here, or every call but the first would get a bare NoClassDefFoundError.
    private static final HooksealException LOAD_FAILURE = Loader.load();

    private Native() {}

    static Reply call(Frame frame) {
        return call(frame, NO_BODY);
    }

    static Reply call(Frame frame, byte[] body) {
        return attempt(frame, body).orThrow();
    }

    /** As {@link #call}, but the reply may be an error. */
    static Reply attempt(Frame frame, byte[] body) {
        if (LOAD_FAILURE != null) {
            throw new HooksealException(ErrorCode.INTERNAL, LOAD_FAILURE.getMessage(), LOAD_FAILURE.getCause(), true);
        }
        if (body == null) {
            throw new NullPointerException("body is null. Pass the request's raw bytes, or an empty array for none.");
        }
        byte[] arguments = frame.array();
        return new Reply(exchange(arguments, arguments.length, body, body.length));
    }

    private static native byte[] exchange(byte[] frame, int frameLength, byte[] body, int bodyLength);
}
