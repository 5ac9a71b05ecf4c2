//! `hookseal handshake`: the one place that shows a secret which a request hands over, and only to whoever asked.

use std::convert::Infallible;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use hookseal::{Answer, Context, Options, Outcome, Verifier, host};
use http_body_util::{BodyExt, Limited};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use serde_json::json;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Notify;

use crate::mistake::{Mistake, Result};
use crate::{endpoint, output, time};

const MAX_BODY_BYTES: usize = 64 * 1024;

const EXAMPLES: &str = "\
Route the webhook's public URL to this address, then create the webhook at the vendor. The first handshake is answered,
its secret is printed, and the command ends. Anyone who knows the URL can send a handshake, so keep the secret only if
the vendor says that the webhook was created or verified.

Example:
  hookseal handshake --provider asana --listen 3000 > asana-secret.txt

Exit status: 0 if a secret came, 1 if none came in time, 2 for a wrong call.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, arg_required_else_help = true)]
pub struct Args {
    /// asana or notion
    #[arg(long, value_name = "NAME", value_parser = endpoint::names(), hide_possible_values = true)]
    provider: String,
    /// A port on this machine's loopback address, or an address and port such as 0.0.0.0:3000
    #[arg(long, value_name = "ADDRESS", default_value = "3000", value_parser = parse_address)]
    listen: SocketAddr,
    /// How long to wait for the handshake
    #[arg(long, value_name = "DURATION", default_value = "10m", value_parser = time::parse_timeout)]
    timeout: Duration,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

fn parse_address(text: &str) -> std::result::Result<SocketAddr, &'static str> {
    let port = text.strip_prefix("localhost:").unwrap_or(text).parse::<u16>();
    let address = port.map(|port| (Ipv4Addr::LOCALHOST, port).into()).or_else(|_| text.parse());
    address.map_err(|_| "give a port, or an IP address and a port such as 0.0.0.0:3000")
}

struct Listener {
    /// Its secret is one that nobody has, so it answers the handshake and refuses all else.
    verifier: Verifier,
    secret: OnceLock<String>,
    answered: Notify,
}

pub fn run(args: &Args) -> Result<bool> {
    let verifier = host::stand_in(&Options::new().provider(&args.provider))?;
    if !host::hands_over_secret(&verifier) {
        return Err(Mistake::new(
            "This provider hands over no secret in a handshake. Copy the secret from the webhook's settings.",
        ));
    }
    let listener = Arc::new(Listener { verifier, secret: OnceLock::new(), answered: Notify::new() });
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.and_then(|runtime| runtime.block_on(listen(args, listener.clone()))).map_err(|error| {
        Mistake::new(format!("Cannot listen: {error}. Stop what uses that port, or choose another with --listen."))
    })?;

    let secret = listener.secret.get();
    if args.json {
        output::json(&json!({"secret": secret}))?;
    } else {
        secret.into_iter().try_for_each(output::line)?;
    }
    output::note(if secret.is_some() {
        "The handshake was answered. Keep this secret only if the vendor accepts the webhook: anyone can send one."
    } else {
        "No handshake came in time. Check that the public URL leads here, and have the vendor send it again."
    });
    Ok(secret.is_some())
}

async fn listen(args: &Args, listener: Arc<Listener>) -> std::io::Result<()> {
    let socket = TcpListener::bind(args.listen).await?;
    output::note(&format!("Waiting on http://{} for the handshake. Create the webhook now.", socket.local_addr()?));
    let shared = listener.clone();
    tokio::spawn(async move {
        loop {
            match socket.accept().await {
                Ok((stream, _)) => drop(tokio::spawn(shared.clone().serve(stream))),
                Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
            }
        }
    });
    // Whether a secret came tells the two outcomes apart.
    let _ = tokio::time::timeout(args.timeout, listener.answered.notified()).await;
    Ok(())
}

impl Listener {
    /// The command may end only once the vendor has its answer, which is when the connection closes.
    async fn serve(self: Arc<Self>, stream: TcpStream) {
        let brought_secret = OnceLock::new();
        let service = service_fn(|request| async {
            let (answer, is_handshake) = self.answer(request).await;
            if is_handshake {
                brought_secret.get_or_init(|| ());
            } else {
                output::note(&format!("A request that is not the handshake got {}. Still waiting.", answer.status));
            }
            Ok::<_, Infallible>(response(answer))
        });
        // A sender that hangs up has no more to be told.
        let _ = http1::Builder::new().keep_alive(false).serve_connection(TokioIo::new(stream), service).await;
        if brought_secret.get().is_some() {
            self.answered.notify_one();
        }
    }

    async fn answer(&self, request: Request<Incoming>) -> (Answer, bool) {
        let (head, body) = request.into_parts();
        let Ok(body) = Limited::new(body, MAX_BODY_BYTES).collect().await.map(|body| body.to_bytes()) else {
            return (Answer::too_large(MAX_BODY_BYTES as u64), false);
        };
        let secret = host::handed_secret(&self.verifier, &head.headers, &body);
        match (self.verifier.receive(&head.headers, &body, &Context::new().method(head.method.as_str())), secret) {
            // A second handshake must fail at the vendor, since only one secret is printed.
            (Ok(Outcome::Answer(answer)), Some(secret)) if answer.cause.is_none() && self.secret.get().is_none() => {
                self.secret.get_or_init(|| secret);
                (answer, true)
            }
            _ => (host::unknown_endpoint(&self.verifier), false),
        }
    }
}

fn response(answer: Answer) -> Response<String> {
    let head = Response::builder().status(answer.status);
    let head = answer.headers.into_iter().fold(head, |head, (name, value)| head.header(name, value));
    head.body(answer.body).expect("the core's answers are valid HTTP")
}
