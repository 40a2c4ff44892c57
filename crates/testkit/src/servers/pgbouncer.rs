//! Debian's PgBouncer, with its default settings but for the pool.

use std::net::TcpStream;
use std::os::unix::fs::chown;
use std::os::unix::process::CommandExt;

use super::postgres::NOBODY;
use super::{Postgres, Server, free_port, new_folder};

pub struct PgBouncer {
    pub url: String,
    _server: Server,
}

impl PgBouncer {
    /// `database` is a URL from [`Postgres::database`].
    pub fn start(database: &str, mode: &str, servers: u32) -> Self {
        let (folder, port) = (new_folder(), free_port());
        let (start, rest) = database.rsplit_once(':').unwrap();
        let (server_port, name) = rest.split_once('/').unwrap();
        let config = format!(
            "[databases]\n{name} = host=127.0.0.1 port={server_port}\n[pgbouncer]\n\
             listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n\
             auth_type = plain\nauth_file = users\npool_mode = {mode}\n\
             default_pool_size = {servers}\nserver_round_robin = 1\n"
        );
        std::fs::write(folder.join("pgbouncer.ini"), config).unwrap();
        let user = format!("\"cloche\" \"{}\"\n", Postgres::PASSWORD);
        std::fs::write(folder.join("users"), user).unwrap();
        let mut command = Server::command(&folder, "KILL");
        command.args(["/usr/sbin/pgbouncer", "pgbouncer.ini"]);
        if rustix::process::geteuid().is_root() {
            chown(&folder, Some(NOBODY), Some(NOBODY)).unwrap();
            command.uid(NOBODY).gid(NOBODY);
        }
        let _server =
            Server::start(&mut command, || TcpStream::connect(("127.0.0.1", port)).is_ok());
        Self { url: format!("{start}:{port}/{name}"), _server }
    }
}
