//! Debian's PostgreSQL.

use std::fs::Permissions;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::OnceLock;

use super::{Server, free_port, new_folder, next_number};

/// Who runs it when the tests run as root, which PostgreSQL refuses.
pub(super) const NOBODY: u32 = 65534;

pub struct Postgres {
    server: Option<Server>,
    folder: PathBuf,
    port: u16,
    user: Option<u32>,
    tls: bool,
}

impl Postgres {
    pub const PASSWORD: &str = "the-database-password";

    /// For every test that leaves it running.
    pub fn shared() -> &'static Self {
        static SHARED: OnceLock<Postgres> = OnceLock::new();
        SHARED.get_or_init(|| Self::start(None))
    }

    /// `tls` is a certificate and its key, in PEM.
    pub fn start(tls: Option<(&str, &str)>) -> Self {
        let mut initdb = Self::program("initdb");
        let folder = new_folder();
        let user = (folder.metadata().unwrap().uid() == 0).then_some(NOBODY);
        chown(&folder, user, user).unwrap();
        let mut postgres =
            Self { server: None, folder, port: free_port(), user, tls: tls.is_some() };
        postgres.write("password", Self::PASSWORD);
        initdb.args(["-D", "data", "-U", "cloche", "-A", "password", "--pwfile=password"]);
        initdb.args(["--no-sync", "--no-locale", "-E", "UTF8"]);
        output(postgres.as_its_user(initdb.current_dir(&postgres.folder)));
        if let Some((certificate, key)) = tls {
            postgres.write("data/server.crt", certificate);
            postgres.write("data/server.key", key);
        }
        postgres.come_back();
        postgres
    }

    /// Ends it at once, with no checkpoint, so that it has to recover.
    pub fn crash(&mut self) {
        self.server.take().unwrap().stop_and_keep_folder();
    }

    pub fn come_back(&mut self) {
        let mut command = Server::command(&self.folder, "QUIT");
        command.arg(Self::program("postgres").get_program());
        command.args(["-D", "data", "-h", "127.0.0.1", "-k", "", "-p", &self.port.to_string()]);
        // The machine stays up, so what was written is as good as synced.
        command.args(["-c", "fsync=off", "-c", "shared_buffers=16MB", "-c", "max_connections=200"]);
        command.args(self.tls.then_some("-l"));
        let mut ready = Self::program("pg_isready");
        ready.args(["-q", "-d", &self.url("postgres")]);
        let is_ready = || ready.status().unwrap().success();
        self.server = Some(Server::start(self.as_its_user(&mut command), is_ready));
    }

    /// The URL of a new, empty database.
    pub fn database(&self) -> String {
        let name = format!("test{}", next_number());
        Self::psql(&self.url("postgres"), &format!("CREATE DATABASE {name}"));
        self.url(&name)
    }

    pub fn psql(url: &str, statements: &str) -> String {
        Self::run("psql", &["-XAtq", "-d", url, "-c", statements]).trim().to_owned()
    }

    /// Runs one of PostgreSQL's programs, and gives what it printed.
    pub fn run(program: &str, args: &[&str]) -> String {
        output(Self::program(program).args(args))
    }

    fn url(&self, database: &str) -> String {
        format!("postgres://cloche:{}@127.0.0.1:{}/{database}", Self::PASSWORD, self.port)
    }

    fn program(name: &str) -> Command {
        let versions = std::fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
        let found =
            versions.map(|it| it.path().join("bin")).filter(|it| it.join("initdb").exists());
        let folder = found.max().expect("PostgreSQL is missing. Install tests/packages.txt");
        let mut command = Command::new(folder.join(name));
        command.env_clear();
        command
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.folder.join(name);
        std::fs::write(&path, text).unwrap();
        std::fs::set_permissions(&path, Permissions::from_mode(0o600)).unwrap();
        chown(path, self.user, self.user).unwrap();
    }

    fn as_its_user<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        match self.user {
            Some(user) => command.uid(user).gid(user),
            None => command,
        }
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.server = None;
        let _ = std::fs::remove_dir_all(&self.folder);
    }
}

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
