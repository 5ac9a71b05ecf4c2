//! Which requests a middleware's `path` covers. Routers differ on what they take for the same path, so every
//! spelling that one of them might is covered.

use std::borrow::Cow;

use percent_encoding::percent_decode;

use crate::errors::{Reason, Result};

/// A proxy, a server and a router may each decode once.
const MAX_DECODINGS: usize = 3;

/// A path and all below it.
#[derive(Clone, Debug)]
pub struct GuardedPath {
    segments: Vec<String>,
    hyphen_ends_it: bool,
}

impl GuardedPath {
    /// A pattern or a URL would match no request, and so leave the route open.
    pub fn new(setting: &str) -> Result<Self> {
        let first = setting.strip_prefix("//").unwrap_or(setting).split('/').next().unwrap_or_default();
        let has_any = |texts: &[&str]| texts.iter().any(|text| setting.contains(text));
        let problem = if setting.contains("://") || first.contains(['.', ':', ' ']) {
            "path must be the path alone, such as /webhooks, with no method, scheme or host."
        } else if has_any(&["/:", "-:", ".:", "_:"]) || setting.contains(|sign| "{}<>*?#^$()[]|\\".contains(sign)) {
            "path is a plain prefix such as /webhooks, not a pattern, and all below it counts. End it before the \
             first parameter or wildcard, or put the guard on the route itself."
        } else if has_any(&[",/", " /", ";/", ":/"]) {
            "path is one prefix, not a list. Give the prefix that the routes share, or add a guard for each."
        } else if setting.contains(char::is_control) || setting.trim_matches(is_stray) != setting || has_any(&[".."]) {
            "path must have no space or quote at either end, no line end and no \"..\". Write it as in the route."
        } else {
            let segments = segments(&plain(setting.as_bytes())).map(str::to_owned).collect();
            return Ok(Self { segments, hyphen_ends_it: false });
        };
        Err(Reason::Option(problem).into())
    }

    /// For Rails, which sends `/webhooks-x` to an application that is mounted at `/webhooks`.
    #[must_use]
    pub fn ending_at_hyphen(self, hyphen_ends_it: bool) -> Self {
        Self { hyphen_ends_it, ..self }
    }

    /// `roots` are the prefixes that the application may be mounted under. The setting and `path` may each be
    /// written with or without one.
    pub fn covers(&self, roots: &[&[u8]], path: &[u8]) -> bool {
        let path = plain(path);
        let under = |root: &&[u8]| {
            let root = plain(root);
            let mount: Vec<_> = segments(&root).collect();
            let rests = [Some(&*path), path.strip_prefix(root.trim_end_matches('/')), after(&mount, &path)];
            rests.into_iter().flatten().any(|rest| {
                (0..=mount.len()).any(|skipped| self.is_reached(mount[skipped..].iter().copied().chain(segments(rest))))
            })
        };
        self.is_reached(segments(&path)) || roots.iter().filter(|root| !root.is_empty()).any(under)
    }

    /// Whether `path` would be covered once a layer further in had taken some of its segments for a root.
    pub fn could_cover(&self, path: &[u8]) -> bool {
        self.is_reached([".."].into_iter().chain(segments(&plain(path))))
    }

    fn is_reached<'a>(&self, mut request: impl Iterator<Item = &'a str> + Clone) -> bool {
        // Where ".." leads depends on which layer resolves it, but resolving only ever drops segments.
        let climbs = request.clone().any(|segment| segment == "..");
        self.segments.iter().enumerate().all(|(position, wanted)| {
            let is_same = |segment: &str| match segment.strip_prefix(&**wanted).map(str::as_bytes) {
                Some([next, ..]) => position + 1 == self.segments.len() && self.is_ended_by(*next),
                rest => rest.is_some(),
            };
            if climbs { request.any(is_same) } else { request.next().is_some_and(is_same) }
        })
    }

    /// Routers send `/x.json` and `/x%0A` to `/x`.
    fn is_ended_by(&self, next: u8) -> bool {
        !next.is_ascii_alphanumeric() && next != b'_' && (next != b'-' || self.hyphen_ends_it)
    }
}

/// What files and shells leave around a setting.
fn is_stray(letter: char) -> bool {
    letter.is_whitespace() || "\"'`\u{feff}".contains(letter)
}

/// Decoded, and in one letter case. Sinatra takes a plus for a space.
fn plain(path: &[u8]) -> Cow<'_, str> {
    if path.iter().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase() && !b"%+".contains(byte)) {
        return String::from_utf8_lossy(path);
    }
    let decoded = (0..MAX_DECODINGS).fold(path.to_vec(), |path, _| percent_decode(&path).collect());
    // Through upper case, the long s and the Kelvin sign become the letters that they match.
    String::from_utf8_lossy(&decoded).to_uppercase().to_lowercase().replace('+', " ").into()
}

/// A servlet container drops what follows a semicolon, and Sinatra takes a backslash for a slash.
fn segments(path: &str) -> impl Iterator<Item = &str> + Clone {
    path.split(['/', '\\']).flat_map(|segment| segment.split(';').next()).filter(|name| !["", "."].contains(name))
}

/// What follows `mount` in a path that starts with it, however its slashes are written.
fn after<'a>(mount: &[&str], path: &'a str) -> Option<&'a str> {
    mount.iter().try_fold(path, |rest, segment| rest.trim_start_matches(['/', '\\']).strip_prefix(segment))
}
