//! The connection under TLS: a Unix socket in a private folder, or loopback TCP on Windows.

use std::io;
use std::net::SocketAddr;

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;

pub use platform::Listener;

pub trait Duplex: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Duplex for T {}

#[derive(Debug, PartialEq)]
pub enum Address {
    #[cfg(unix)]
    Unix(std::path::PathBuf),
    Tcp(SocketAddr),
}

impl Address {
    pub async fn connect(&self) -> io::Result<Box<dyn Duplex>> {
        match self {
            #[cfg(unix)]
            Self::Unix(path) => Ok(Box::new(tokio::net::UnixStream::connect(path).await?)),
            Self::Tcp(address) => without_delay(TcpStream::connect(address).await?),
        }
    }
}

/// A folder that only this user can enter, with a path short enough for a socket in it.
pub fn private_folder() -> io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    builder.prefix("tfplugin");
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        builder.permissions(std::fs::Permissions::from_mode(0o700));
        // A socket's path may have 104 bytes at most, and `|` separates the handshake's fields.
        let usable = |path: &str| path.len() <= 64 && !path.contains(['|', '\n']);
        if !std::env::temp_dir().to_str().is_some_and(usable) {
            return builder.tempdir_in("/tmp");
        }
    }
    builder.tempdir()
}

fn without_delay(stream: TcpStream) -> io::Result<Box<dyn Duplex>> {
    stream.set_nodelay(true)?;
    Ok(Box::new(stream))
}

#[cfg(unix)]
mod platform {
    use super::{Address, Duplex, io, private_folder};

    /// Dropping it removes the socket.
    pub struct Listener {
        socket: tokio::net::UnixListener,
        _folder: tempfile::TempDir,
    }

    impl Listener {
        pub async fn bind() -> io::Result<(Self, Address)> {
            let folder = private_folder()?;
            let path = folder.path().join("socket");
            let socket = tokio::net::UnixListener::bind(&path)?;
            Ok((
                Self {
                    socket,
                    _folder: folder,
                },
                Address::Unix(path),
            ))
        }

        pub async fn accept(&self) -> io::Result<Box<dyn Duplex>> {
            Ok(Box::new(self.socket.accept().await?.0))
        }
    }
}

#[cfg(not(unix))]
mod platform {
    use super::{Address, Duplex, io, without_delay};

    pub struct Listener(tokio::net::TcpListener);

    impl Listener {
        pub async fn bind() -> io::Result<(Self, Address)> {
            let socket = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
            let address = Address::Tcp(socket.local_addr()?);
            Ok((Self(socket), address))
        }

        pub async fn accept(&self) -> io::Result<Box<dyn Duplex>> {
            without_delay(self.0.accept().await?.0)
        }
    }
}
