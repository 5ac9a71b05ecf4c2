//! The state machine that adapters follow, and the rule for their `path`.

use crate::common::{Headers, Pair, answer_in, cause, context};
use hookseal::ErrorCode::{self, BodyConsumed, BodyIncomplete, BodyTooLarge, SignatureMismatch, UnknownEndpoint};
use hookseal::host::Stream::{Broken, Consumed, Ended, EndedUnsure, Kept, Open};
use hookseal::host::{GuardedPath, Reading, Step, Stream};

const LIMIT: u64 = 10;
const CHUNKED: (&str, &str) = ("Transfer-Encoding", "chunked");

#[derive(Debug, PartialEq)]
enum Next {
    Read(u64),
    Judge,
    Answer(u16, ErrorCode),
    Raise(ErrorCode),
}

fn next(headers: &[(&str, &str)], read: u64, stream: Stream) -> Next {
    match Reading::new(LIMIT, headers).step(read, stream) {
        Ok(Step::Read(most)) => Next::Read(most),
        Ok(Step::Judge) => Next::Judge,
        Ok(Step::Answer(answer)) => Next::Answer(answer.status, answer.cause.unwrap().code()),
        Err(error) => Next::Raise(error.code()),
    }
}

#[test]
fn the_limit_comes_before_all_else() {
    for stream in [Open, Ended, EndedUnsure, Broken, Consumed, Kept] {
        for length in ["11", " 011", "99999999999999999999999999"] {
            assert_eq!(next(&[("content-length", length)], 0, stream), Next::Answer(413, BodyTooLarge));
        }
        assert_eq!(next(&[CHUNKED], 11, stream), Next::Answer(413, BodyTooLarge));
        assert_eq!(Stream::from_number(stream as i64), Some(stream));
    }
    assert_eq!(next(&[("CONTENT_LENGTH", "10")], 0, Open), Next::Read(11));
    assert_eq!(next(&[CHUNKED], 10, Open), Next::Read(1));
    assert_eq!(next(&[("content-length", "10")], 10, Ended), Next::Judge);
}

#[test]
fn a_lost_sender_is_told_from_a_parser() {
    let five = ("HTTP_CONTENT_LENGTH", "5");
    for (headers, read, stream, expected) in [
        (&[five][..], 0, Broken, Next::Answer(400, BodyIncomplete)),
        (&[five], 4, EndedUnsure, Next::Answer(400, BodyIncomplete)),
        (&[five], 0, EndedUnsure, Next::Raise(BodyConsumed)),
        (&[five], 4, Ended, Next::Raise(BodyConsumed)),
        (&[five], 0, Consumed, Next::Raise(BodyConsumed)),
        (&[], 0, Consumed, Next::Raise(BodyConsumed)),
        (&[("content-length", "0"), CHUNKED], 0, Consumed, Next::Raise(BodyConsumed)),
        (&[("content-length", "0")], 0, Consumed, Next::Judge),
        (&[five, ("content_length", "0")], 0, Consumed, Next::Raise(BodyConsumed)),
        (&[("content-length", "0"), CHUNKED, ("transfer_encoding", "")], 0, Consumed, Next::Raise(BodyConsumed)),
        (&[five], 4, Kept, Next::Judge),
        (&[five, CHUNKED], 5, EndedUnsure, Next::Judge),
        (&[five, CHUNKED], 4, Ended, Next::Judge),
        (&[("content-length", "-1")], 0, Ended, Next::Judge),
    ] {
        assert_eq!(next(headers, read, stream), expected, "{headers:?} {read} {stream:?}");
    }
    assert_eq!(
        [&[five][..], &[("CONTENT_LENGTH", "")]].map(|headers| Reading::new(LIMIT, headers).declared()),
        [Some(5), None]
    );
}

#[test]
fn the_first_row_that_fits_is_the_outcome() {
    let pair = Pair::of("github");
    let decide = |framing: &[(&str, &str)], stream, has_verifier: bool, signed: &str, body: &str| {
        let (verifier, headers) = (has_verifier.then_some(&pair.verifier), pair.sign(signed));
        let outcome = Reading::new(LIMIT, framing).decide(stream, verifier, &headers, body.as_bytes(), &context());
        outcome.map(|outcome| answer_in(Ok(outcome)).as_ref().map(cause)).map_err(|error| error.code())
    };
    let refused = |status, code| Ok(Some((status, Some(code))));
    let gzip = [("content-encoding", "gzip"), ("content-length", "9")];

    assert_eq!(decide(&[], Ended, true, "{}", "{}"), Ok(None));
    assert_eq!(decide(&[], Open, true, "{}", "{}"), Err(ErrorCode::InvalidArgument));
    assert_eq!(decide(&[], Broken, true, "{}", "{}"), refused(400, BodyIncomplete));
    assert_eq!(decide(&[], Ended, false, "{}", "[1,2,3,4,5]"), refused(413, BodyTooLarge));
    assert_eq!(decide(&[], Consumed, false, "{}", ""), Err(BodyConsumed));
    assert_eq!(decide(&[], Ended, false, "{}", "{}"), refused(401, UnknownEndpoint));
    assert_eq!(decide(&[CHUNKED], Ended, true, "{}", ""), refused(401, SignatureMismatch));
    assert_eq!(decide(&[CHUNKED], EndedUnsure, true, "{}", ""), Err(BodyConsumed));
    assert_eq!(decide(&[CHUNKED], EndedUnsure, true, "{}", "[]"), refused(401, SignatureMismatch));
    assert_eq!(decide(&[CHUNKED], EndedUnsure, true, "", ""), Ok(None));
    assert_eq!(decide(&gzip, Kept, true, "[]", "{}"), Err(BodyConsumed));
    assert_eq!(decide(&gzip, Kept, true, "{}", "{}"), Ok(None));
    assert_eq!(decide(&gzip, Kept, true, "{}", "[1,2,3,4]"), refused(401, SignatureMismatch));
    assert_eq!(decide(&[("content-encoding", "Identity")], Kept, true, "[]", "{}"), refused(401, SignatureMismatch));
}

#[test]
fn explaining_changes_the_cause_and_not_the_answer() {
    let pair = Pair::of("github");
    let headers = pair.sign("{}");
    let refusal = |explains| {
        let reading = Reading::new(LIMIT, &Headers::new()).explaining(explains);
        answer_in(reading.decide(Ended, Some(&pair.verifier), &headers, b"{}\n", &context())).unwrap()
    };
    let (plain, explained) = (refusal(false), refusal(true));
    assert_eq!((cause(&explained), &explained.body), (cause(&plain), &plain.body));
    let names_it = |answer: hookseal::Answer| answer.cause.unwrap().to_string().contains("body_whitespace_changed");
    assert!(names_it(explained) && !names_it(plain));
}

#[test]
fn explaining_keeps_the_cause_of_a_refused_handshake() {
    let (meta, none) = (Pair::of("meta").verifier, Headers::new());
    let asking = context().method("GET").query("hub.mode=subscribe&hub.verify_token=t&hub.challenge=1");
    let outcome = Reading::new(LIMIT, &none).explaining(true).decide(Ended, Some(&meta), &none, b"", &asking);
    assert!(answer_in(outcome).unwrap().cause.unwrap().to_string().contains("verify_token"));
}

fn covers(setting: &str, root: &str, path: &str) -> bool {
    GuardedPath::new(setting).unwrap().covers(&[root.as_bytes()], path.as_bytes())
}

#[test]
fn a_path_is_covered_in_every_spelling_that_a_router_takes() {
    for path in [
        "/in/webhooks",
        "/in/webhooks/",
        "/in/webhooks/a/b",
        "/IN/Webhooks",
        "/in/webhoo\u{212a}\u{17f}",
        "//in///webhooks",
        "/in/./webhooks",
        "/in\\webhooks",
        "/in%2Fwebhooks",
        "/in%252fw%65bhooks",
        "/in;a=b/webhooks;c",
        "/in/webhooks.json",
        "/in/webhooks\n",
        "/x/../in/webhooks",
        "/x/..;/in/y/%2e%2e/webhooks",
        "/in/webhooks/../../open",
        "in/webhooks",
    ] {
        for setting in ["/in/webhooks", "in/Webhooks/"] {
            assert!(covers(setting, "", path), "{setting} {path:?}");
        }
    }
    for path in
        ["/", "/in", "/in/webhooks-help", "/in/webhooks_old", "/in/webhooks2", "/in.x/webhooks", "/a/in/webhooks"]
    {
        assert!(!covers("/in/webhooks", "", path), "{path}");
        assert!(covers("/", "", path));
    }
    assert!(GuardedPath::new("/webhooks").unwrap().ending_at_hyphen(true).covers(&[], b"/webhooks-help"));
    assert!(covers("/web hooks", "", "/web+hooks") && covers("+", "", "/+") && covers("HOOKS", "", "/hooks"));
}

#[test]
fn a_mount_may_be_in_the_setting_or_the_path_or_both() {
    for setting in ["/webhooks", "/v1/webhooks", "/api/v1/webhooks"] {
        for path in ["/webhooks", "/api/v1/webhooks", "//API//v1/webhooks"] {
            assert!(covers(setting, "/api/v1/", path), "{setting} {path}");
        }
        assert!(!covers(setting, "/api/v1", "/api/v1/health"));
    }
    assert!(covers("/webhooks", "/webhooks", ""));
}

#[test]
fn a_path_that_would_guard_nothing_is_refused() {
    let patterns = ["/hooks/:name", "/hooks/{name}", "/hooks/<name>", "/hooks/*", "^/hooks$", "/hooks?a=1", "/a|/b"];
    let addresses = ["https://app.example/webhooks", "app.example/webhooks", "localhost:3000/in", "POST /webhooks"];
    let inner_parts = ["/hooks-:name", "/hooks.:format", "//app.example/webhooks"];
    let lists = ["/a,/b", "/a, /b", "/a /b", "/a;/b", "/a:/b"];
    let strays = ["/webhooks ", "/webhooks\n", "/a/../b", "\"/webhooks\"", "'/webhooks'", "\u{feff}/webhooks"];
    let settings = [&patterns[..], &addresses, &inner_parts, &lists, &strays].concat();
    let is_refused = |setting: &str| GuardedPath::new(setting).is_err_and(|e| e.code() == ErrorCode::InvalidOption);
    assert_eq!(Vec::from_iter(settings.into_iter().filter(|setting| !is_refused(setting))), [""; 0]);
    for setting in ["/v1/hooks:receive", "/.well-known/hooks", "//hooks", "/o'neil", "/a,b/c"] {
        assert!(covers(setting, "", setting), "{setting}");
    }
}
