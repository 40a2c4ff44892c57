//! SeaweedFS, as an S3 server with one bucket.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use serde_json::{Value, json};

use super::{Server, free_port, new_folder, next_number};

const BUCKET: &str = "cloche";
const ACCESS_KEY: &str = "test-access-key";
const SECRET_KEY: &str = "test-secret-key";

pub struct S3 {
    _server: Server,
    port: u16,
    filer_port: u16,
}

impl S3 {
    pub fn shared() -> &'static Self {
        static SHARED: OnceLock<S3> = OnceLock::new();
        SHARED.get_or_init(Self::start)
    }

    fn start() -> Self {
        let (weed, folder) = (weed(), new_folder());
        let credentials = json!([{ "accessKey": ACCESS_KEY, "secretKey": SECRET_KEY }]);
        let user = json!({ "name": "test", "credentials": credentials, "actions": ["Admin"] });
        std::fs::write(folder.join("s3.json"), json!({ "identities": [user] }).to_string())
            .unwrap();
        let mut command = Server::command(&folder, "KILL");
        command.arg(weed).args(["server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"]);
        command.args(["-master.telemetry=false", "-master.electionTimeout=2s"]);
        command.args(["-volume.max=100", "-volume.minFreeSpace=1MiB", "-filer.localSocket=f.sock"]);
        command.args(["-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-s3.localSocket=s.sock"]);
        let mut sockets = String::new();
        let [_, _, filer_port, port] = ["master", "volume", "filer", "s3"].map(|part| {
            let (port, grpc) = (free_port(), free_port());
            command.args([format!("-{part}.port={port}"), format!("-{part}.port.grpc={grpc}")]);
            sockets += &format!(" /tmp/seaweedfs-{part}-grpc-{grpc}.sock");
            port
        });
        let answers = |port, line: &str, status| ask(port, line).is_some_and(|it| it.0 == status);
        let is_ready = || {
            answers(port, "GET /", 403)
                && answers(filer_port, "GET /", 200)
                && ask(filer_port, &format!("POST /buckets/{BUCKET}/")).is_some()
                && answers(filer_port, &format!("GET /buckets/{BUCKET}/"), 200)
        };
        let _server = Server::start(command.env("LEFTOVERS", sockets), is_ready);
        Self { _server, port, filer_port }
    }

    /// A gateway's variables, for a prefix that nobody has used. The first is its URL.
    pub fn env(&self) -> Vec<(&'static str, String)> {
        vec![
            ("CLOCHE_ARTIFACTS_URL", format!("s3://{BUCKET}/test{}", next_number())),
            ("AWS_ENDPOINT_URL", format!("http://127.0.0.1:{}", self.port)),
            ("AWS_ALLOW_HTTP", "true".into()),
            ("AWS_ACCESS_KEY_ID", ACCESS_KEY.into()),
            ("AWS_SECRET_ACCESS_KEY", SECRET_KEY.into()),
        ]
    }

    /// The objects under an `s3://` URL, as the server has them.
    pub fn objects(&self, url: &str) -> Vec<Vec<u8>> {
        let get = |path: &str| ask(self.filer_port, &format!("GET {path}")).unwrap().1;
        let listing = get(&format!("{}/", url.replace("s3://", "/buckets/")));
        let listing = serde_json::Deserializer::from_reader(listing).into_iter::<Value>().next();
        let listing = listing.and_then(Result::ok).unwrap_or_default();
        let read = |entry: &Value| {
            let mut bytes = vec![0; entry["FileSize"].as_u64().unwrap() as usize];
            get(entry["FullPath"].as_str().unwrap()).read_exact(&mut bytes).unwrap();
            bytes
        };
        listing["Entries"].as_array().into_iter().flatten().map(read).collect()
    }
}

fn weed() -> PathBuf {
    let variable = |name| std::env::var_os(name).map(PathBuf::from);
    let cache = variable("XDG_CACHE_HOME").or(variable("HOME").map(|home| home.join(".cache")));
    let tools = variable("CLOCHE_TEST_TOOLS").or(cache.map(|cache| cache.join("cloche/tools")));
    let weed = tools.map(|tools| tools.join("bin/weed")).filter(|weed| weed.exists());
    weed.expect("SeaweedFS is missing. Install the test tools with: tests/cluster/install-tools")
}

/// Gives the status, and the body. Do not read to its end: the server is slow to hang up.
fn ask(port: u16, line: &str) -> Option<(u16, impl Read + use<>)> {
    let mut stream = TcpStream::connect(("127.0.0.1", port)).ok()?;
    stream.set_read_timeout(Some(Duration::from_secs(60))).ok()?;
    let headers = "Host: 127.0.0.1\r\nAccept: application/json\r\nContent-Length: 0";
    stream.write_all(format!("{line} HTTP/1.0\r\n{headers}\r\n\r\n").as_bytes()).ok()?;
    let mut answer = BufReader::new(stream);
    let head = answer.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let status = Vec::from_iter(head).first()?.split(' ').nth(1)?.parse().ok()?;
    Some((status, answer))
}
