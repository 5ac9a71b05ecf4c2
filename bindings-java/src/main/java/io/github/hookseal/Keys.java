package io.github.hookseal;

import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A verifier's keys, which need no closing.
 *
 * <p>The collector does not see native memory, and under a large heap it seldom runs. So keys are settings on the Java
 * heap, from which each call builds the core's verifier anew. Only those in steady use get a native verifier that
 * lasts, and only so many: the rest are a little slower, and nothing else.
 */
final class Keys {
    static final int MAX_KEPT = 4096;
    static final int CALLS_BEFORE_KEPT = 8;
    /** For a request that has no verifier. */
    static final Keys NONE = new Keys(null);

    // No Cleaner: its thread would hold on to the class loader of an application that is undeployed.
    private static final ReferenceQueue<Keys> UNREACHABLE = new ReferenceQueue<>();
    private static final Map<Reference<Keys>, Long> KEPT = new ConcurrentHashMap<>();

    private final byte[] settings;
    private volatile long address;
    // Threads may lose each other's counts, which does no harm.
    private int calls;

    Keys(byte[] settings) {
        this.settings = settings;
    }

    /** Starts a frame, which only {@link #attempt} of these keys may send. */
    Frame frame(Call call) {
        long kept = address;
        if (kept == 0 && settings != null) {
            countCall();
        }
        return Frame.of(call).number(kept).field(kept == 0 ? settings : null);
    }

    Reply call(Frame frame, byte[] body) {
        return attempt(frame, body).orThrow();
    }

    Reply attempt(Frame frame, byte[] body) {
        try {
            return Native.attempt(frame, body);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    private void countCall() {
        for (Reference<?> gone = UNREACHABLE.poll(); gone != null; gone = UNREACHABLE.poll()) {
            Native.call(Frame.of(Call.FORGET).number(KEPT.remove(gone)));
        }
        if (++calls >= CALLS_BEFORE_KEPT) {
            calls = 0;
            keep();
        }
    }

    private void keep() {
        synchronized (KEPT) {
            if (address == 0 && KEPT.size() < MAX_KEPT) {
                long kept = Native.call(Frame.of(Call.KEEP), settings).number();
                KEPT.put(new PhantomReference<>(this, UNREACHABLE), kept);
                address = kept;
            }
        }
    }
}
