package io.github.hookseal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A servlet request whose body is read as the core's state machine says. */
final class Incoming {
    private static final int PIECE_BYTES = 16 * 1024;

    /** In the order of the core's numbers. */
    private enum Stream { OPEN, ENDED, ENDED_UNSURE, BROKEN, CONSUMED }

    private final HttpServletRequest request;
    private final long limit;
    private final Frame lines = new Frame();
    private final List<ByteBuffer> pieces = new ArrayList<>();
    private long size;
    private Stream stream = Stream.OPEN;

    Incoming(HttpServletRequest request, long limit) {
        this.request = request;
        this.limit = limit;
        for (String name : Collections.list(request.getHeaderNames())) {
            // A container gives each byte of a header as one character.
            for (String value : Collections.list(request.getHeaders(name))) {
                lines.text(name).field(value.getBytes(ISO_8859_1));
            }
        }
        lines.end();
    }

    /** Returns the outcome where reading alone decides it, and null once the body is whole. */
    Outcome read() {
        while (true) {
            Reply step = Native.call(withFacts(Frame.of(Call.STEP).number(size)));
            long wanted = step.number();
            if (wanted == 0) {
                return step.flag() ? new Outcome(step, null) : null;
            }
            stream = readPiece(new byte[(int) Math.min(wanted, PIECE_BYTES)]);
        }
    }

    /** {@code verifier} is null where the application has none for this request. */
    Outcome decide(Verifier verifier, String url, boolean explains) {
        ByteBuffer body = ByteBuffer.allocate(Math.toIntExact(size));
        pieces.forEach(body::put);
        pieces.clear();

        Keys keys = verifier == null ? Keys.NONE : verifier.keys();
        Clock clock = verifier == null ? Clock.systemUTC() : verifier.clock();
        Frame frame = new Context().url(url).method(methodOnTheWire()).pack(clock, keys.frame(Call.DECIDE));
        frame.text(request.getQueryString()).number(explains ? 1 : 0);
        return new Outcome(keys.call(withFacts(frame), body.array()), body.array());
    }

    private Frame withFacts(Frame frame) {
        return frame.number(limit).number(stream.ordinal()).append(lines);
    }

    private Stream readPiece(byte[] piece) {
        try {
            ServletInputStream input = request.getInputStream();
            boolean wasFinished = input.isFinished();
            int length = input.readNBytes(piece, 0, piece.length);
            // So it is after a parser, and on some containers when the request has no body.
            if (wasFinished && size + length == 0) {
                return Stream.ENDED_UNSURE;
            }
            pieces.add(ByteBuffer.wrap(piece, 0, length));
            size += length;
            return length == piece.length ? Stream.OPEN : Stream.ENDED;
        } catch (IllegalStateException afterGetReader) {
            return Stream.CONSUMED;
        } catch (IOException lostSender) {
            return Stream.BROKEN;
        }
    }

    /** An earlier filter may have overridden the method, but the sender signed its own. */
    private String methodOnTheWire() {
        ServletRequest inner = request;
        while (inner instanceof ServletRequestWrapper wrapper) {
            inner = wrapper.getRequest();
        }
        return (inner instanceof HttpServletRequest http ? http : request).getMethod();
    }
}
