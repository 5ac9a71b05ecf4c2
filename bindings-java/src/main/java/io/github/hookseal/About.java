package io.github.hookseal;

import java.util.List;

/** What the native library says of itself. All but the providers is for the tests. */
record About(
        List<String> providers, List<String> errorCodes, List<String> explanationCodes, String hashBackend,
        long keptVerifiers) {
    static About ask() {
        Reply reply = Native.call(Frame.of(Call.ABOUT));
        return new About(reply.list(), reply.list(), reply.list(), reply.text(), reply.number());
    }
}
