//! `cloche tunnel` and a real sshd. The bastion is 127.0.0.2, and 127.0.0.1 stands for its loopback.

use std::path::PathBuf;
use std::time::SystemTime;

use cloche_testkit::servers::free_port;
use cloche_testkit::{Gateway, cloche, eventually, http};
use serde_json::json;
use tempfile::TempDir;
use tokio::net::TcpStream;

use super::{Running, doctor, run_in, server_program};

const OUTSIDE: &str = "127.0.0.2";

struct Bastion {
    folder: TempDir,
    ssh_port: u16,
    port: u16,
}

impl Bastion {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        for name in ["host", "stranger", "user"] {
            run_in(folder.path(), &["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", name]);
        }
        Self { folder, ssh_port: free_port(), port: free_port() }
    }

    fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn sshd(&self, gateway_ports: &str) -> Running {
        // As root it wants this folder, which its service would make.
        if rustix::process::geteuid().is_root() {
            std::fs::create_dir_all("/run/sshd").unwrap();
        }
        let (folder, port) = (self.folder.path().display(), self.ssh_port);
        let config = format!(
            "ListenAddress {OUTSIDE}:{port}\nHostKey {folder}/host\nPidFile none\nStrictModes no\n\
             AuthorizedKeysFile {folder}/user.pub\nAuthenticationMethods publickey\n\
             AllowTcpForwarding remote\nMaxSessions 0\nPermitListen {}\nGatewayPorts {gateway_ports}\n",
            self.port
        );
        std::fs::write(self.file("config"), config).unwrap();
        Running::start(server_program("sshd").args(["-D", "-e", "-f"]).arg(self.file("config")))
    }

    fn tunnel(&self, gateway: &Gateway, pinned: &str, more: &[&str]) -> Running {
        let user = run_in(self.folder.path(), &["id", "-un"]);
        let mut tunnel = cloche();
        tunnel.args(["tunnel", "--bastion", &format!("{user}@{OUTSIDE}:{}", self.ssh_port)]);
        tunnel.arg("--bastion-host-key").arg(std::fs::read_to_string(self.file(pinned)).unwrap());
        tunnel.arg("--ssh-key-file").arg(self.file("user"));
        tunnel.arg("--tunnel-status-file").arg(self.file("state"));
        tunnel.args(["--gateway", gateway.url.trim_start_matches("http://")]);
        Running::start(tunnel.args(["--remote-port", &self.port.to_string()]).args(more))
    }

    async fn answers_at(&self, address: &str) -> bool {
        TcpStream::connect((address, self.port)).await.is_ok()
    }

    async fn closes(&self) {
        eventually("the port closed", async || !self.answers_at("127.0.0.1").await).await;
    }
}

async fn says(tunnel: &Running, words: &str) {
    eventually(&format!("the tunnel said {words:?}"), async || tunnel.log().contains(words)).await;
}

async fn reports(gateway: &Gateway, state: &str) {
    let wanted = json!({ "active": state == "up", "api_url": null, "tunnel": state });
    let is_so = async || crate::get(gateway, "/remote-access").await == wanted;
    eventually(&format!("the tunnel was {state}"), is_so).await;
}

#[tokio::test]
async fn a_tunnel_opens_only_on_the_loopback_of_the_pinned_bastion_for_a_gateway_with_tokens() {
    let bastion = Bastion::new();
    let state = bastion.file("state");
    let flags = ["--tunnel-status-file", state.to_str().unwrap(), "--rate-limit=0"];
    let gateway = Gateway::start_with(&flags, &[("CLOCHE_TOKEN", "root")]);
    reports(&gateway, "down").await;

    let tunnel = bastion.tunnel(&gateway, "host.pub", &[]);
    says(&tunnel, "Connection refused").await;
    let sshd = bastion.sshd("clientspecified");
    reports(&gateway, "up").await;
    let sessions = || http().get(format!("http://127.0.0.1:{}/sessions", bastion.port));
    assert_eq!(sessions().send().await.unwrap().status(), 401);
    assert_eq!(sessions().bearer_auth("root").send().await.unwrap().status(), 200);
    assert!(!bastion.answers_at(OUTSIDE).await);
    drop(tunnel);
    reports(&gateway, "down").await;
    bastion.closes().await;

    let open = Gateway::start(&[]);
    for (to, pinned, why) in [
        (&gateway, "stranger.pub", "is not --bastion-host-key"),
        (&open, "host.pub", "has no authentication"),
    ] {
        let refused = bastion.tunnel(to, pinned, &[]);
        says(&refused, why).await;
        assert!(!bastion.answers_at("127.0.0.1").await, "{why}");
    }

    let public = bastion.tunnel(&gateway, "host.pub", &["--unsafe-public-bind"]);
    says(&public, "the tunnel is up").await;
    assert!(public.log().starts_with("!!!") && bastion.answers_at(OUTSIDE).await);
    drop((public, sshd));
    bastion.closes().await;

    let _sshd = bastion.sshd("yes");
    let overridden = bastion.tunnel(&gateway, "host.pub", &[]);
    reports(&gateway, "exposed").await;
    bastion.closes().await;
    assert!(overridden.log().contains("GatewayPorts"));
    let flags = format!("--url {} --session-policy none", gateway.url);
    doctor(&flags, &[("CLOCHE_TOKEN", "root")], 1, &["FAIL  tunnel", "GatewayPorts"]).await;
    drop(overridden);

    // What a tunnel that was killed leaves behind.
    std::fs::write(&state, "up\n").unwrap();
    reports(&gateway, "up").await;
    std::fs::File::open(&state).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    reports(&gateway, "down").await;
}

#[test]
fn a_gateway_without_authentication_takes_no_tunnel() {
    let flags =
        ["serve", "--tunnel-status-file=state", "--listen=127.0.0.1:0", "--chromium=./none"];
    let said = String::from_utf8(cloche().args(flags).output().unwrap().stderr).unwrap();
    assert!(said.contains("a tunnel lets other machines in"), "{said}");
}
