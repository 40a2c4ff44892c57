//! One run of OpenSSH's client, with none of the user's configuration.

use std::net::Ipv4Addr;
use std::process::Stdio;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, anyhow};
use futures::StreamExt;
use tempfile::TempDir;
use tokio::process::{Child, ChildStderr, Command};
use tokio::time::timeout;
use tokio_util::codec::{AnyDelimiterCodec, FramedRead};
use url::{Host, Url};

use crate::Args;

pub(crate) const LOOPBACK: Ipv4Addr = Ipv4Addr::LOCALHOST;
const START_DEADLINE: Duration = Duration::from_secs(30);
const MAX_LINE_BYTES: usize = 16 * 1024;
/// ssh says this nowhere but in its debug log.
const FORWARDED: &str = "debug1: remote forward success";
const OPTIONS: [&str; 13] = [
    "BatchMode=yes",
    "StrictHostKeyChecking=yes",
    "HostKeyAlias=bastion",
    "UserKnownHostsFile=known_hosts",
    "GlobalKnownHostsFile=/dev/null",
    "UpdateHostKeys=no",
    "IdentitiesOnly=yes",
    "IdentityAgent=none",
    "ExitOnForwardFailure=yes",
    "ConnectTimeout=15",
    "ServerAliveInterval=10",
    "ServerAliveCountMax=3",
    "LogLevel=DEBUG1",
];

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Destination {
    user: String,
    pub host: String,
    port: u16,
}

impl FromStr for Destination {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_name = |name: &str| {
            name.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '_')
                && name.bytes().all(|it| it.is_ascii_alphanumeric() || b"._-".contains(&it))
        };
        let read = || {
            let url = Url::parse(&format!("ssh://{}", text.trim())).ok()?;
            let host = match url.host()? {
                Host::Ipv6(address) => address.to_string(),
                name => Some(name.to_string()).filter(|name| is_name(name))?,
            };
            let more = url.password().or(url.query()).or(url.fragment()).is_some();
            let (user, port) = (url.username().to_owned(), url.port().unwrap_or(22));
            (is_name(&user) && url.path().is_empty() && !more).then_some(Self { user, host, port })
        };
        read().ok_or("write it like tunnel@bastion.example.com or tunnel@bastion.example.com:2222")
    }
}

/// `TYPE BASE64`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct HostKey(String);

impl FromStr for HostKey {
    type Err = &'static str;

    /// Takes a line of a `.pub` file, of `known_hosts` or of `ssh-keyscan`.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (text, ..) = encoding_rs::UTF_8.decode(text.as_bytes());
        let words = Vec::from_iter(text.split_whitespace());
        let is_key = |pair: &&[&str]| {
            ["ssh-", "ecdsa-"].iter().any(|kind| pair[0].starts_with(kind))
                && pair[1].starts_with("AAAA")
        };
        match Vec::from_iter(words.windows(2).filter(is_key)).as_slice() {
            [key] => Ok(Self(key.join(" "))),
            _ => Err("give one key: the line in the bastion's /etc/ssh/ssh_host_ed25519_key.pub"),
        }
    }
}

/// Dropping it closes the tunnel.
pub(crate) struct Ssh {
    log: FramedRead<ChildStderr, AnyDelimiterCodec>,
    complaint: String,
    _process: Child,
    _folder: TempDir,
}

impl Ssh {
    /// Returns once the bastion has opened the port.
    pub async fn forward(args: &Args) -> anyhow::Result<Self> {
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        let pinned = format!("bastion {}\n", args.bastion_host_key.0);
        std::fs::write(folder.path().join("known_hosts"), pinned)?;
        // ssh would expand % and ~ in the key's own path.
        let key = std::path::absolute(&args.ssh_key_file)?;
        std::os::unix::fs::symlink(key, folder.path().join("key"))?;
        let bind = if args.unsafe_public_bind { Ipv4Addr::UNSPECIFIED } else { LOOPBACK };
        let Destination { user, host, port } = &args.bastion;
        let mut process = Command::new("ssh")
            .current_dir(&folder)
            .args(["-F", "/dev/null", "-N", "-i", "key", "-l", user, "-p", &port.to_string()])
            .args(OPTIONS.iter().flat_map(|option| ["-o", option]))
            .args(["-R", &format!("{bind}:{}:{}", args.remote_port, args.gateway), "--", host])
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .kill_on_drop(true)
            .spawn()
            .context("cannot run ssh")?;
        let lines =
            AnyDelimiterCodec::new_with_max_length(b"\n".into(), Vec::new(), MAX_LINE_BYTES);
        let log = FramedRead::new(process.stderr.take().context("ssh has no log")?, lines);
        let mut ssh = Self { log, complaint: String::new(), _process: process, _folder: folder };
        let forwarded = async {
            while !ssh.next_line().await?.starts_with(FORWARDED) {}
            anyhow::Ok(())
        };
        timeout(START_DEADLINE, forwarded).await.context("the bastion did not open the port")??;
        Ok(ssh)
    }

    pub async fn ended(&mut self) -> anyhow::Error {
        loop {
            if let Err(cause) = self.next_line().await {
                return cause;
            }
        }
    }

    async fn next_line(&mut self) -> anyhow::Result<String> {
        let Some(Ok(line)) = self.log.next().await else {
            return Err(anyhow!("ssh ended: {}{}", self.complaint, advice(&self.complaint)));
        };
        let line = String::from_utf8_lossy(&line).trim().to_owned();
        let is_chatter =
            ["debug1:", "Transferred:", "Bytes per"].iter().any(|it| line.starts_with(it));
        if !is_chatter && !line.is_empty() {
            self.complaint.clone_from(&line);
        }
        Ok(line)
    }
}

fn advice(complaint: &str) -> &'static str {
    let known = [
        ("Host key verification", " The bastion's key is not --bastion-host-key."),
        ("Permission denied", " Add the public half of --ssh-key-file to its authorized_keys."),
        ("forwarding failed", ". The port is taken, or the bastion does not allow it."),
    ];
    known.iter().find(|(said, _)| complaint.contains(said)).map_or("", |(_, advice)| advice)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_destination_cannot_carry_an_option_for_ssh() {
        let read = |text: &str| text.parse().map(|it: Destination| (it.user, it.host, it.port));
        assert_eq!(read("t@bastion.test\r\n"), Ok(("t".into(), "bastion.test".into(), 22)));
        assert_eq!(read("t@[::1]:2222"), Ok(("t".into(), "::1".into(), 2222)));
        for wrong in ["", "host", "-oX=y@host", "t@-oX", "t@a b", "t:pw@host", "t@host/x", "t@h:x"]
        {
            assert!(read(wrong).is_err(), "{wrong}");
        }
    }

    #[test]
    fn one_host_key_is_taken_from_any_of_its_usual_lines() {
        let key = "ssh-ed25519 AAAAC3Nz";
        for line in [format!("\u{feff}{key} root@host\r\n"), format!("[ssh-box]:2222 {key}")] {
            assert_eq!(line.parse(), Ok(HostKey(key.into())));
        }
        for wrong in ["", "SHA256:abcd", "ssh-ed25519", &format!("{key}\n* {key}")] {
            assert!(wrong.parse::<HostKey>().is_err(), "{wrong}");
        }
    }
}
