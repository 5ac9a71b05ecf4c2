//! One request, as each tool saves it.

use hookseal::{Draft, Options, Signer};
use serde_json::{Value, json};

use crate::support::*;

const TIMED: [&str; 5] = ["browser.har", "lambda-v1.json", "lambda-v2.json", "webhook-site.json", "ngrok.json"];
const COMMANDS: [&str; 7] = [
    "chrome-bash.txt",
    "firefox-bash.txt",
    "bytes-bash.txt",
    "postman-bash.txt",
    "chrome-cmd.txt",
    "firefox-cmd.txt",
    "plain-cmd.txt",
];
const GITHUB: [&str; 2] = ["--provider", "github"];

fn capture(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/captures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn changed(name: &str, change: impl FnOnce(&mut Value)) -> String {
    let mut saved = serde_json::from_str(&capture(name)).unwrap();
    change(&mut saved);
    saved.to_string()
}

fn verify(saved: impl AsRef<[u8]>, more: &[&str]) -> Run {
    run_with(Some(SECRET), &[&["verify", "-"], more].concat(), saved.as_ref())
}

fn signed(provider: &str, body: &str, url: &str) -> Vec<(String, String)> {
    let signer = Signer::with_options([SECRET], &Options::new().provider(provider)).unwrap();
    let headers = signer.sign_with(body.as_bytes(), &Draft::new().url(url)).unwrap();
    headers.into_iter().map(|(name, value)| (name.to_string(), value)).collect()
}

fn har_entry(headers: &[(String, String)], url: &str, posted: Value) -> Value {
    let headers: Vec<_> = headers.iter().map(|(name, value)| json!({"name": name, "value": value})).collect();
    json!({"request": {"method": "POST", "url": url, "headers": headers, "postData": posted}})
}

#[test]
fn every_capture_verifies_however_it_was_saved_again() {
    let timed = TIMED.map(|name| (name, &[][..]));
    let commands = COMMANDS.map(|name| (name, &["--now", NOW][..]));
    for (name, more) in timed.into_iter().chain(commands).chain([("github.txt", &GITHUB[..])]) {
        let text = capture(name);
        let windows = text.replace('\n', "\r\n");
        let fenced = format!("What we got\n\n```\n{text}```\nAny idea?\n");
        for copy in [text.clone().into_bytes(), format!("\u{feff}{windows}").into(), utf16(&windows), fenced.into()] {
            assert_eq!(verify(&copy, more).status, 0, "{name}: {}", String::from_utf8_lossy(&copy));
        }
        verify(text.replace("v1,", "v1,A").replace("sha256=", "sha256=0"), more).says(1, "signature_mismatch");
    }
}

#[test]
fn the_method_url_and_time_come_from_the_file_unless_given() {
    for name in TIMED {
        let stage = if name == "lambda-v1.json" { "/prod" } else { "" };
        let taken = format!(
            "the method (POST), the URL (https://app.example{stage}/hooks?...), the time of arrival \
             (2026-10-31T12:00:01.000Z)"
        );
        verify(capture(name), &[]).says(0, &taken);
        verify(capture(name), &["--now", "1", "--url", "https://other.example"]).says(1, "file: the method (POST).");
    }
}

#[test]
fn a_signed_url_is_taken_with_its_query() {
    let url = "https://app.example/sms?b=x%20y&a[]=1";
    let twilio = ["--provider", "twilio"];
    let headers = signed("twilio", "To=%2B1+2", url);
    for value in ["+1 2", "%2B1+2"] {
        let entry = har_entry(&headers, url, json!({"params": [{"name": "To", "value": value}]}));
        verify(entry.to_string(), &twilio).says(0, "the body was rebuilt");
    }
    let signature = &headers.iter().find(|(name, _)| name == "x-twilio-signature").unwrap().1;
    let escaped = url.replace('[', "\\[").replace(']', "\\]");
    let command = format!("$ curl -sSXPOST -e https://a.example '{escaped}' -H'x-twilio-signature: {signature}'");
    verify(format!("{command} --data-urlencode 'To=+1 2' | jq ."), &twilio).says(0, "verified");

    let event = json!({
        "httpMethod": "POST", "path": "/sms", "queryStringParameters": {"b": "x y", "a[]": "1"}, "body": "To=%2B1+2",
        "headers": {"Host": "app.example", "X-Twilio-Signature": signature},
    });
    verify(event.to_string(), &twilio).says(1, "Add --url with the whole URL");
    verify(event.to_string(), &["--provider", "twilio", "--url", url]).says(0, "verified");
}

#[test]
fn each_webhook_among_several_requests_is_reported() {
    let url = "https://app.example/";
    let entry = |signed_body| har_entry(&signed("standard", signed_body, url), url, json!({"text": "{}"}));
    let page = har_entry(&[("authorization".into(), format!("Bearer {}=", "A".repeat(43)))], url, Value::Null);
    let har = |entries: &[&Value]| json!({"log": {"entries": entries}}).to_string();

    let mixed = har(&[&page, &entry("{}"), &entry("[]")]);
    verify(&mixed, &[]).says(1, "1 verified, 1 refused, 1 passed over");
    let results: Vec<Value> = verify(&mixed, &["--json"]).out.lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(results.iter().map(|result| &result["code"]).collect::<Vec<_>>(), ["ok", "signature_mismatch"]);
    assert_eq!(results[1]["notes"][0], "This is request 3 of 3 in the file.");

    verify(har(&[&page, &entry("{}")]), &[]).says(0, "1 verified, 0 refused");
    verify(har(&[&page, &page]), &[]).says(2, "None of the file's 2 requests");
    verify(har(&[]), &[]).says(2, "holds no request");
    verify(har(&[&page; 10_001]), &[]).says(2, "limit of 10000 requests");
    verify(&mixed, &["--body", FIXTURE]).says(2, "--body is for one");
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_of_tiny_values_takes_little_more_memory_than_its_size() {
    let url = "https://app.example/";
    let entry = har_entry(&signed("standard", "{}", url), url, json!({"text": "{}"})).to_string();
    let tiny = format!("[{}0]", r#"{"a":0},"#.repeat(150_000));
    for (text, status, words) in [
        (format!(r#"{{"log":{{"pages":{tiny},"entries":[{{"response":{tiny},{}]}}}}"#, &entry[1..]), 0, "verified"),
        (format!(r#"{{"log":{{"entries":{tiny}}}}}"#), 2, "holds no request"),
        (format!(r#"{{"log":{{"entries":[{{"request":{{"headers":{tiny}}}}}]}}}}"#), 2, "100000 JSON values"),
        (r#"{"headers":{}}"#.repeat(150_000), 2, "10000 requests"),
    ] {
        let (saved, capped) = (file(text), "ulimit -d 50000 && exec \"$0\" verify \"$1\" 2>&1");
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", capped, env!("CARGO_BIN_EXE_hookseal"), path(&saved)]).env("HOOKSEAL_SECRET", SECRET);
        let output = shell.output().unwrap();
        assert!(
            output.status.code() == Some(status) && str::from_utf8(&output.stdout).unwrap().contains(words),
            "{output:?}"
        );
    }
}

#[test]
fn several_requests_are_found_in_every_format() {
    let event = capture("lambda-v2.json");
    let line = changed("lambda-v2.json", |_| {});
    let twice = |name, between| [capture(name).trim_end(); 2].join(between);
    let files = [
        format!("[{event},{event}]"),
        format!("{line}\n{line}\n"),
        format!("2026-10-31T12:00:01.250Z\t1f\tINFO\t{event}END RequestId: 1f\n[INFO] {{\"a\": 1}}\n[INFO] {line}"),
        twice("chrome-bash.txt", " ;\n"),
        twice("chrome-cmd.txt", " &\r\n"),
        twice("plain-cmd.txt", "\n\n"),
    ];
    for file in files {
        verify(file, &["--now", NOW]).says(0, "2 verified, 0 refused");
    }
    verify(twice("github.txt", "\n"), &GITHUB).says(0, "2 verified, 0 refused");
}

#[test]
fn what_a_tool_did_to_the_body_is_named() {
    let lambda = |body: Value| verify(changed("lambda-v1.json", |event| event["body"] = body), &[]);
    lambda(json!({"type": "note.added"})).says(2, "parsed JSON");
    lambda(Value::Null).says(2, "the tool saved no body");
    lambda("{\"a\":\"\u{fffd}\"}".into()).says(1, "U+FFFD");
    lambda("{\"type\":".into()).says(1, "the saved body has 8 bytes");
    verify(changed("lambda-v1.json", |event| event["isBase64Encoded"] = true.into()), &[]).says(2, "and it is not");
    verify(changed("lambda-v2.json", |event| event["isBase64Encoded"] = false.into()), &[]).says(1, "body_base64");
    verify(changed("ngrok.json", |all| all["requests"][0]["request"]["raw"] = Value::Null), &[]).says(2, "\"raw\"");
    verify(capture("chrome-cmd.txt").replace('ë', " "), &["--now", NOW]).says(1, "copy the command for bash");
    verify(capture("github.txt"), &GITHUB).says(0, "GitHub's page reformats the payload");
    verify(capture("github.txt").replace('}', ""), &GITHUB).says(2, "no whole payload");
    verify("{'requestContext': None}", &[]).says(2, "json.dumps");
}

#[test]
fn githubs_payload_is_put_back_as_it_was_sent() {
    let form = "application/x-www-form-urlencoded";
    for (kind, sent) in [("application/json", r#"{"a":"\u003c ~*"}"#), (form, "payload=%7B%22a%22%3A%22%3C+~%2A%22%7D")]
    {
        let head: String =
            signed("github", sent, "").iter().map(|(name, value)| format!("{name}: {value}\n")).collect();
        let page =
            format!("Request URL: x\nRequest method: POST\ncontent-type: {kind}\n{head}\n{{\n  \"a\": \"< ~*\"\n}}");
        verify(page, &GITHUB).says(0, "verified");
    }
}

#[test]
fn a_curl_command_is_never_run_and_opens_no_file() {
    let witness = tempfile::tempdir().unwrap();
    let made = witness.path().join("made");
    let head: String = signed_head(b"{}").lines().map(|line| format!(" -H '{line}'")).collect();
    for data in [format!("\"$(touch {})\"", made.display()), format!("`touch {}`", made.display()), "$BODY".into()] {
        verify(format!("curl{head} -d {data}"), &[]).says(2, "never run");
    }
    assert!(!made.exists());

    let body = file("{}");
    let command = format!("curl{head} --data-binary @{}", path(&body));
    verify(&command, &["--now", NOW]).says(2, "Add --body FILE");
    verify(&command, &["--now", NOW, "--body", path(&body)]).says(0, "verified");
    verify(format!("curl{head} -d '{{"), &[]).says(2, "left open");
    verify(format!("curl{head} -d {}", "$(".repeat(20_000)), &[]).says(2, "limit of 100 brackets");
}

#[test]
fn a_curl_command_is_limited_by_its_words_and_not_by_its_body() {
    let body = "a; \"b\" $c ".repeat(100_000);
    let head: String = signed_head(body.as_bytes()).lines().map(|line| format!(" -H '{line}'")).collect();
    for quoted in [format!("'{body}'"), format!("$'{body}'")] {
        verify(format!("curl{head} --data-raw {quoted}"), &["--now", NOW]).says(0, "verified");
    }
    for words in ["a ".repeat(300_000), "a;".repeat(300_000), format!("\"{}\"", "$a".repeat(600_000))] {
        verify(format!("curl{head} {words}"), &[]).says(2, "limit of 512 KiB outside quotes");
    }
}

#[test]
fn with_no_provider_the_refusal_names_it() {
    for secret in [SECRET, "github's own text"] {
        let result = run_with(Some(secret), &["verify", "-", "--json"], capture("github.txt").as_bytes()).json(1);
        assert_eq!(result["cause"], "other_provider");
        assert!(result["message"].as_str().unwrap().contains("\"github\""), "{result}");
    }
    let by_get = har_entry(&signed("twilio", "", "https://a.example/"), "https://a.example/", Value::Null);
    verify(by_get.to_string(), &[]).says(1, "--provider twilio");
    run_with(Some("not base64!"), &["verify", "-"], capture("ngrok.json").as_bytes()).says(2, "secret");
}

#[test]
fn a_token_counts_as_a_signature_in_a_query_or_curls_login() {
    let check = |secret, provider, saved: String| {
        run_with(Some(secret), &["verify", "-", "--provider", provider], saved.as_bytes())
    };
    let entry = |token| har_entry(&[], &format!("https://a.example/?secret={token}"), json!({"text": "{}"}));
    let har = json!({"log": {"entries": [entry("a-long-enough-token"), entry("another-long-token")]}});
    check("a-long-enough-token", "hugging-face", har.to_string()).says(1, "1 verified, 1 refused");
    let command = "curl https://a.example/ -u hooks:a-long-password -d '{}'";
    check("hooks:a-long-password", "postmark", command.into()).says(0, "verified");
}
