//! nginx before a site, with TLS and HTTP/2.

use std::net::TcpStream;

use super::{Server, free_port, new_folder};
use crate::Certificate;

pub struct Nginx {
    pub port: u16,
    server: Server,
}

impl Nginx {
    /// The port also takes plain HTTP. `more` is further directives for the server.
    pub fn start(site: u16, certificate: &Certificate, more: &str) -> Self {
        Self::with(site, certificate, more, "")
    }

    /// For plain HTTP. It answers 403 where the site says 404.
    pub fn hiding_what_is_missing(site: u16) -> Self {
        let (certificate, more) =
            (Certificate::self_signed("DNS:localhost"), "recursive_error_pages on;");
        Self::with(
            site,
            &certificate,
            more,
            "proxy_intercept_errors on; error_page 404 = @forbidden;",
        )
    }

    fn with(site: u16, certificate: &Certificate, more: &str, passing: &str) -> Self {
        let (folder, port) = (new_folder(), free_port());
        let scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
        let scratch = scratch.map(|kind| format!("{kind}_temp_path {kind};")).concat();
        let (chain, key) = (certificate.path(), certificate.key_path());
        let pass =
            format!("proxy_pass http://127.0.0.1:{site}; error_page 502 = @hang_up; {passing}");
        let config = format!(
            "daemon off; master_process off; pid nginx.pid; events {{}}
            http {{
                {scratch}
                log_format protocol '$server_protocol $request_method $uri $ssl_client_verify';
                access_log access.log protocol;
                client_max_body_size 0; large_client_header_buffers 8 128k;
                proxy_http_version 1.1; proxy_buffering off; proxy_read_timeout 1h;
                proxy_buffer_size 128k; proxy_buffers 4 128k;
                map $http_upgrade $next_hop {{ default upgrade; '' close; }}
                map $ssl_protocol $own_scheme {{ default https; '' http; }}
                proxy_set_header Host $http_host; proxy_set_header X-Forwarded-Proto $own_scheme;
                proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection $next_hop;
                server {{
                    listen 127.0.0.1:{port} ssl http2;
                    ssl_certificate {}; ssl_certificate_key {};
                    error_page 497 = @plain; {more}
                    location / {{ {pass} }}
                    location @plain {{ {pass} }}
                    location @hang_up {{ return 444; }}
                    location @forbidden {{ return 403; }}
                }}
            }}",
            chain.display(),
            key.display()
        );
        std::fs::write(folder.join("nginx.conf"), config).unwrap();
        let mut command = Server::command(&folder, "TERM");
        command.args(["/usr/sbin/nginx", "-e", "stderr", "-c", "nginx.conf", "-p"]).arg(&folder);
        let server =
            Server::start(&mut command, || TcpStream::connect(("127.0.0.1", port)).is_ok());
        Self { port, server }
    }

    /// A line for each request: its protocol, method and path, and whether its client was verified.
    pub fn requests(&self) -> String {
        std::fs::read_to_string(self.server.folder.join("access.log")).unwrap()
    }
}
