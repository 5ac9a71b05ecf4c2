//! The requests that curl would send, given its arguments.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::header::{self, Header};
use crate::mistake::{Mistake, Result};
use crate::saved::request::Request;

/// The short options that take a value, from `curl --help all`.
const SHORT_WITH_VALUE: &str = "AbcCdDeEFHKmoPQrtTuUwxXyYz";

#[derive(Default)]
struct Command {
    method: Option<String>,
    url: Option<String>,
    login: Option<String>,
    headers: Vec<Header>,
    data: Vec<String>,
    is_get: bool,
    has_outside_body: bool,
}

pub fn is_curl(word: &str) -> bool {
    matches!(word, "curl" | "curl.exe")
}

/// `words` are those of one command after another.
pub fn requests(words: Vec<String>) -> Result<Vec<Request>> {
    let mut commands: Vec<Command> = Vec::new();
    let mut words = words.into_iter();
    while let Some(word) = words.next() {
        if is_curl(&word) {
            commands.push(Command::default());
        } else if let Some(command) = commands.last_mut() {
            let (option, attached) = split_option(&word);
            let missing = || Mistake::new("The curl command ends where an option's value should be. Copy it whole.");
            command.apply(&option, || attached.map(str::to_owned).or_else(|| words.next()).ok_or_else(missing))?;
        }
    }
    Ok(commands.into_iter().map(Command::into_request).collect())
}

/// `-sXPOST` is `-X` with `POST`.
fn split_option(word: &str) -> (String, Option<&str>) {
    if word.starts_with("--") {
        return word.split_once('=').map_or((word.to_owned(), None), |(name, value)| (name.to_owned(), Some(value)));
    }
    match word.find(|letter| SHORT_WITH_VALUE.contains(letter)).filter(|_| word.starts_with('-')) {
        Some(at) => (format!("-{}", &word[at..=at]), Some(&word[at + 1..]).filter(|value| !value.is_empty())),
        None => (word.to_owned(), None),
    }
}

impl Command {
    fn apply(&mut self, option: &str, mut value: impl FnMut() -> Result<String>) -> Result<()> {
        match option {
            "-X" | "--request" => self.method = Some(value()?),
            "-G" | "--get" => self.is_get = true,
            "-H" | "--header" => self.add_header(&value()?)?,
            "-u" | "--user" => self.login = Some(value()?),
            "--url" => self.url = Some(value()?),
            "--data-raw" => self.data.push(value()?),
            "-d" | "--data" | "--data-ascii" | "--data-binary" | "--json" => {
                let data = value()?;
                self.has_outside_body |= data.starts_with('@');
                self.data.push(data);
            }
            "--data-urlencode" => self.data.push(url_encoded(&value()?)),
            "-F" | "--form" | "--form-string" | "-T" | "--upload-file" => self.has_outside_body = true,
            // Their values would pass for the URL.
            "-e" | "--referer" | "-x" | "--proxy" => drop(value()?),
            url if url.starts_with("http://") || url.starts_with("https://") => {
                self.url.get_or_insert_with(|| url.to_owned());
            }
            _ => {}
        }
        Ok(())
    }

    fn add_header(&mut self, line: &str) -> Result<()> {
        match header::parse(line.as_bytes()) {
            Some(header) => self.headers.push(header),
            // An empty header, or one of HTTP/2's own.
            None if line.ends_with(';') || line.starts_with(':') => {}
            None => {
                return Err(Mistake::new(
                    "A -H option of the curl command is not 'name: value' in plain quotes. If it names a file, which \
                     is never opened, give that file as the request and add --body FILE.",
                ));
            }
        }
        Ok(())
    }

    fn into_request(mut self) -> Request {
        if let Some(login) = self.login.filter(|_| self.headers.iter().all(|(name, _)| name != "authorization")) {
            self.headers.extend(header::parse(format!("authorization: Basic {}", STANDARD.encode(login)).as_bytes()));
        }
        // Browsers escape the brackets that curl would expand.
        let unescape = |url: String, bracket: char| url.replace(&format!("\\{bracket}"), &bracket.to_string());
        let mut url = self.url.map(|url| "[]{}".chars().fold(url, unescape));
        let has_body = self.has_outside_body || !self.data.is_empty();
        let method = self.method.as_deref().unwrap_or(if has_body && !self.is_get { "POST" } else { "GET" });
        let mut data = self.data.join("&");
        if let Some(url) = url.as_mut().filter(|_| self.is_get && has_body) {
            url.push(if url.contains('?') { '&' } else { '?' });
            url.push_str(&std::mem::take(&mut data));
        }
        let mut request = Request::new("a curl command", Some(method), url.as_deref(), self.headers);
        request.set_text_body(&data);
        if self.has_outside_body {
            let why = "The curl command takes its body from a file or builds a multipart form, so the body's bytes are \
                       not in it. Add --body FILE.";
            request.lacks_body = Some(why.to_owned());
        }
        request
    }
}

/// `--data-urlencode` encodes what follows the first `=`.
fn url_encoded(field: &str) -> String {
    let (name, content) = field.split_once('=').unwrap_or(("", field));
    let encoded: String = form_urlencoded::byte_serialize(content.as_bytes()).collect();
    let encoded = encoded.replace('*', "%2A").replace("%7E", "~");
    if name.is_empty() { encoded } else { format!("{name}={encoded}") }
}
