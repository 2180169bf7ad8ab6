//! `awsedge sim`: runs the simulator until it is interrupted.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::net::{IpAddr, SocketAddr};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use awsedge_sim::{Options, Origin, Settings, Sim};

/// Start a local AWS that serves traffic
///
/// One port answers AWS's APIs, viewers' requests to distributions, and the controls under /_sim/.
#[derive(clap::Args)]
#[command(args_override_self = true, after_help = EXAMPLES, after_long_help = long_help())]
pub struct Args {
    /// Where to listen; port 0 picks a free one
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:4566", value_parser = address)]
    listen: SocketAddr,
    /// Run the clock N times as fast as real time
    #[arg(long, value_name = "N", default_value_t = 1.0)]
    speed: f64,
    /// Decides ids, the order of lists, and which calls a fault hits
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Change a setting; --help lists them
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = setting)]
    settings: Vec<(String, String)>,
    /// Send what an origin would get to this URL, not to the built-in echo
    #[arg(long = "origin", value_name = "HOST=URL", value_parser = origin)]
    origins: Vec<(String, Origin)>,
    /// Pass calls to services that are not simulated to an emulator of yours
    #[arg(long, value_name = "URL", value_parser = url)]
    forward: Option<Origin>,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let mut settings = Settings::default();
    for (key, value) in &args.settings {
        settings.set(key, value)?;
    }
    let stop = stop_signal()?;
    let sim = Sim::start(Options {
        listen: args.listen,
        speed: args.speed,
        seed: args.seed,
        settings,
        origins: args.origins.into_iter().collect(),
        forward: args.forward,
        // A reader that has left is no reason to stop serving.
        printer: Some(Arc::new(|line| drop(writeln!(io::stdout(), "{line}")))),
    })
    .await?;
    writeln!(io::stdout(), "listening on {}", sim.url())?;
    if let Some(warning) = exposure(args.listen.ip()) {
        eprintln!("warning: {warning}");
    }
    stop.await;
    Ok(ExitCode::SUCCESS)
}

const EXAMPLES: &str = "\
Examples:
  awsedge sim --speed 60
  awsedge sim --set replica_lifetime=900 --origin app.example.com=http://127.0.0.1:3000

Point a client at it with:
  export AWS_ENDPOINT_URL=http://127.0.0.1:4566 AWS_ACCESS_KEY_ID=test AWS_SECRET_ACCESS_KEY=test";

fn long_help() -> String {
    let mut help =
        format!("{EXAMPLES}\n\nSettings, with their defaults. Durations are simulated seconds.");
    for setting in Settings::table() {
        let (key, default, kind) = (setting.key, setting.default, setting.kind);
        let _ = write!(help, "\n  {key}={default} ({kind})\n      {}", setting.help);
    }
    help
}

fn exposure(address: IpAddr) -> Option<String> {
    (!address.is_loopback()).then(|| {
        format!(
            "{address} is not a loopback address. The simulator checks no credentials, \
             so anyone who can reach it can run code on this machine as you."
        )
    })
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let port = text.strip_prefix("localhost:").unwrap_or(text).parse();
    let on_loopback = port.map(|port| SocketAddr::from(([127, 0, 0, 1], port)));
    (on_loopback.or_else(|_| text.parse())).map_err(|_| "write it as 4566 or 127.0.0.1:4566")
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    Ok((key.into(), value.into()))
}

fn origin(text: &str) -> Result<(String, Origin), &'static str> {
    let (host, target) = text.split_once('=').ok_or("write it as HOST=URL")?;
    Ok((host.to_ascii_lowercase(), url(target)?))
}

fn url(text: &str) -> Result<Origin, &'static str> {
    let url = (text.parse::<Origin>().ok()).filter(|url| url.scheme_str() == Some("http"));
    url.ok_or("the URL must be plain HTTP, such as http://127.0.0.1:3000")
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}

#[cfg(test)]
mod tests {
    use super::{address, exposure};

    #[test]
    fn a_port_alone_is_on_loopback() {
        for text in ["4566", "localhost:4566", "127.0.0.1:4566"] {
            assert_eq!(address(text).unwrap().to_string(), "127.0.0.1:4566");
        }
        assert!(address("example.com:4566").is_err());
    }

    #[test]
    fn only_loopback_goes_without_a_warning() {
        for (address, warns) in [
            ("127.0.0.1", false),
            ("::1", false),
            ("0.0.0.0", true),
            ("192.0.2.1", true),
        ] {
            assert_eq!(
                exposure(address.parse().unwrap()).is_some(),
                warns,
                "{address}"
            );
        }
    }
}
