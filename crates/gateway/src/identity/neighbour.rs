//! Whether a connection on loopback comes from the user who runs the gateway.

use std::net::SocketAddr;
use std::sync::Arc;

use tokio::sync::OnceCell;

/// The two ends of a request's connection. The system is asked once, and only if it matters.
#[derive(Clone)]
pub(crate) struct Neighbour {
    ours: SocketAddr,
    theirs: SocketAddr,
    is_own_user: Arc<OnceCell<bool>>,
}

impl Neighbour {
    pub fn new(ours: SocketAddr, theirs: SocketAddr) -> Self {
        Self { ours, theirs, is_own_user: Arc::default() }
    }

    pub async fn is_own_user(&self) -> bool {
        let (ours, theirs, user) = (self.ours, self.theirs, rustix::process::geteuid().as_raw());
        let ask = async || {
            let found = tokio::task::spawn_blocking(move || belongs_to(user, theirs, ours));
            found.await.unwrap_or(false)
        };
        *self.is_own_user.get_or_init(ask).await
    }
}

#[cfg(target_os = "linux")]
fn belongs_to(user: u32, local: SocketAddr, remote: SocketAddr) -> bool {
    use std::io::{BufRead, BufReader};

    let owner = |table| {
        let lines = BufReader::new(std::fs::File::open(table).ok()?).lines().map_while(Result::ok);
        let mut rows = lines.filter_map(|line| row(&line));
        rows.find(|row| (row.0, row.1) == (canonical(local), canonical(remote))).map(|row| row.2)
    };
    // A table that changes while it is read can skip a row.
    let mut tables = ["/proc/net/tcp", "/proc/net/tcp6"].repeat(3).into_iter();
    tables.find_map(owner) == Some(user)
}

/// `lsof` shows a user the sockets of their own processes.
#[cfg(not(target_os = "linux"))]
fn belongs_to(user: u32, local: SocketAddr, remote: SocketAddr) -> bool {
    let (user, port) = (user.to_string(), format!("-iTCP:{}", local.port()));
    let arguments = ["-nPab", "-Fn", "-u", &user, &port];
    let listed = std::process::Command::new("/usr/sbin/lsof").args(arguments).output();
    let wanted = format!("n{}->{}", canonical(local), canonical(remote));
    listed.is_ok_and(|it| String::from_utf8_lossy(&it.stdout).lines().any(|line| line == wanted))
}

fn canonical(address: SocketAddr) -> SocketAddr {
    SocketAddr::new(address.ip().to_canonical(), address.port())
}

/// A socket's two ends and its user. One that was closed has no inode, and shows as root's.
#[cfg(target_os = "linux")]
fn row(line: &str) -> Option<(SocketAddr, SocketAddr, u32)> {
    let address = |text: &str| {
        let (ip, port) = text.split_once(':')?;
        let word = |at| u32::from_str_radix(ip.get(at..at + 8)?, 16).ok().map(u32::to_ne_bytes);
        let bytes = (0..ip.len()).step_by(8).map(word).collect::<Option<Vec<_>>>()?.concat();
        let v4 = <[u8; 4]>::try_from(&*bytes).map(std::net::IpAddr::from);
        let ip = v4.or_else(|_| <[u8; 16]>::try_from(&*bytes).map(Into::into)).ok()?;
        Some(canonical(SocketAddr::new(ip, u16::from_str_radix(port, 16).ok()?)))
    };
    match Vec::from_iter(line.split_whitespace())[..] {
        [_, local, remote, _, _, _, _, user, _, inode, ..] if inode != "0" => {
            Some((address(local)?, address(remote)?, user.parse().ok()?))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use std::net::{TcpListener, TcpStream};

    use super::*;

    #[test]
    fn an_open_socket_is_its_users_alone_and_a_closed_one_is_nobodys() {
        let user = rustix::process::geteuid().as_raw();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = listener.local_addr().unwrap();
        let client = TcpStream::connect(server).unwrap();
        let (_accepted, peer) = listener.accept().unwrap();
        assert!(belongs_to(user, peer, server));
        assert!(!belongs_to(user + 1, peer, server));
        drop(client);
        assert!(!belongs_to(user, peer, server) && !belongs_to(0, peer, server));
    }
}
