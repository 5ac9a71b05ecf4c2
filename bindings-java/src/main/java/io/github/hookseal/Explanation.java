package io.github.hookseal;

/**
 * Why a request does or does not verify.
 *
 * @param code the cause, for programs
 * @param message the cause and the fix, safe to log
 */
public record Explanation(ExplanationCode code, String message) {
    @Override
    public String toString() {
        return code + ": " + message;
    }
}
