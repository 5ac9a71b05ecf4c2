use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, ChildStderr, Command, Stdio};

use crate::support::*;

const HANDED: &str = "secret_handed0ver";

struct Waiting {
    child: Child,
    notes: BufReader<ChildStderr>,
    address: String,
}

impl Waiting {
    fn start(provider: &str) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hookseal"));
        command.args(["handshake", "--provider", provider, "--listen", "0", PATIENCE]).env_clear();
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut notes, mut first) = (BufReader::new(child.stderr.take().unwrap()), String::new());
        notes.read_line(&mut first).unwrap();
        let address = first.split(' ').find_map(|word| word.strip_prefix("http://")).unwrap().to_owned();
        Self { child, notes, address }
    }

    fn post(&self, headers: &str, body: &str) -> String {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        write!(stream, "POST /hooks HTTP/1.1\r\nhost: a\r\n{headers}content-length: {}\r\n\r\n{body}", body.len())
            .unwrap();
        std::io::read_to_string(stream).unwrap()
    }

    fn printed(mut self) -> String {
        let mut notes = String::new();
        self.notes.read_to_string(&mut notes).unwrap();
        let output = self.child.wait_with_output().unwrap();
        assert!(output.status.success() && !notes.contains(HANDED), "{notes}");
        String::from_utf8(output.stdout).unwrap()
    }
}

#[test]
fn asana_gets_its_echo_whatever_came_before() {
    let waiting = Waiting::start("asana");
    assert!(waiting.address.starts_with("127.0.0.1:"));
    let _silent = TcpStream::connect(&waiting.address).unwrap();
    assert!(waiting.post("", "{}").starts_with("HTTP/1.1 401"));
    assert!(waiting.post(&format!("x-hook-secret: {}\r\n", "a".repeat(600)), "").starts_with("HTTP/1.1 401"));
    let answer = waiting.post(&format!("X-Hook-Secret: {HANDED}\r\n"), "");
    assert!(answer.starts_with("HTTP/1.1 200") && answer.contains(&format!("x-hook-secret: {HANDED}\r\n")), "{answer}");
    assert_eq!(waiting.printed(), format!("{HANDED}\n"));
}

#[test]
fn notions_token_is_printed() {
    let waiting = Waiting::start("notion");
    assert!(waiting.post("", &format!(r#"{{"verification_token":"{HANDED}"}}"#)).starts_with("HTTP/1.1 200"));
    assert_eq!(waiting.printed(), format!("{HANDED}\n"));
}

#[test]
fn what_keeps_a_secret_from_coming_is_named() {
    let late = run(&["handshake", "--provider", "notion", "--listen", "localhost:0", "--timeout", "10ms"]);
    assert!(late.status == 1 && late.out.is_empty() && late.err.contains("No handshake came"), "{late:?}");
    run(&["handshake", "--provider", "stripe"]).says(2, "hands over no secret");
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    run(&["handshake", "--provider", "asana", "--listen", &address]).says(2, "Cannot listen");
}
