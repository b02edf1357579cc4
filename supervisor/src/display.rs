//! An X server that only one engine at a time draws on, and that cannot outlive us.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use gdextest_protocol::picture::RawImage;
use gdextest_protocol::text::tail;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    ChangeWindowAttributesAux, ConnectionExt, CreateWindowAux, EventMask, ImageFormat, WindowClass,
};
use x11rb::reexports::x11rb_protocol::parse_display::parse_display;
use x11rb::rust_connection::{DefaultStream, RustConnection};

use crate::os::Group;

const COOKIE_KIND: &str = "MIT-MAGIC-COOKIE-1";
const START_LIMIT: Duration = Duration::from_secs(30);
/// Another server may have the number that we drew.
const TRIES: usize = 3;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

pub struct Display {
    /// While this is open, the server does not reset itself between two engines.
    connection: RustConnection,
    authority: PathBuf,
    server: Server,
}

struct Server {
    number: u32,
    group: Option<Group>,
    process: Child,
}

impl Display {
    /// `xvfb` gives the program with its environment. The display's files go into `folder`.
    pub fn start(xvfb: impl Fn() -> Command, size: [u16; 2], folder: &Path) -> Result<Self> {
        let mut cookie = [0; 16];
        getrandom::fill(&mut cookie).map_err(|error| error.to_string())?;
        let authority = folder.join("Xauthority");
        std::fs::write(&authority, authority_entry(&cookie))?;
        let start = || Server::start(xvfb(), size, &authority, &folder.join("Xvfb.log"));
        let server = (1..TRIES).fold(start(), |started, _| started.or_else(|_| start()))?;
        let address = parse_display(Some(&server.name()))?;
        let address = address
            .connect_instruction()
            .next()
            .ok_or("it has no socket")?;
        let (stream, _) = DefaultStream::connect(&address)?;
        let connection = RustConnection::connect_to_stream_with_auth_info(
            stream,
            0,
            COOKIE_KIND.into(),
            cookie.into(),
        )?;
        let display = Self {
            connection,
            authority,
            server,
        };
        display.add_backdrop(size)?;
        Ok(display)
    }

    fn root(&self) -> u32 {
        self.connection.setup().roots[0].root
    }

    /// A window with no background is never painted, so it goes on showing a dead engine's last frame.
    fn add_backdrop(&self, [width, height]: [u16; 2]) -> Result<()> {
        let (x, root) = (&self.connection, self.root());
        let (backdrop, plain) = (x.generate_id()?, CreateWindowAux::new());
        let class = WindowClass::INPUT_OUTPUT;
        x.create_window(0, backdrop, root, 0, 0, width, height, 0, class, 0, &plain)?;
        x.map_window(backdrop)?;
        let notices = ChangeWindowAttributesAux::new().event_mask(EventMask::SUBSTRUCTURE_NOTIFY);
        Ok(x.change_window_attributes(root, &notices)?.check()?)
    }

    /// Undoes what the last engine has left, and points the next one here.
    pub fn lend_to(&self, engine: &mut Command) -> Result<()> {
        let x = &self.connection;
        // In the middle, where it starts, the pointer would hover over the game's buttons.
        (x.warp_pointer(x11rb::NONE, self.root(), 0, 0, 0, 0, 0, 0)?).check()?;
        while x.poll_for_event()?.is_some() {}
        engine
            .env("DISPLAY", self.server.name())
            .env("XAUTHORITY", &self.authority);
        Ok(())
    }

    /// What the engine's window showed as the process ended. It fails if there never was one.
    pub fn last_frame(&self, file: PathBuf) -> Result<RawImage> {
        let (x, screen) = (&self.connection, &self.connection.setup().roots[0]);
        x.get_input_focus()?.reply()?;
        let (mut areas, mut main) = (HashMap::new(), None);
        while let Some(event) = x.poll_for_event()? {
            let (window, area) = match event {
                Event::CreateNotify(new) => (new.window, (new.x, new.y, new.width, new.height)),
                Event::ConfigureNotify(now) => (now.window, (now.x, now.y, now.width, now.height)),
                Event::MapNotify(shown) => {
                    main = main.or(Some(shown.window));
                    continue;
                }
                _ => continue,
            };
            areas.insert(window, area);
        }
        let &(left, top, width, height) =
            main.and_then(|main| areas.get(&main)).ok_or("no window")?;
        let on_screen = |start: i16, length: u16, limit: u16| {
            let end = length.saturating_add_signed(start).min(limit);
            (
                start.max(0),
                end.saturating_sub(start.max(0).cast_unsigned()),
            )
        };
        let (left, width) = on_screen(left, width, screen.width_in_pixels);
        let (top, height) = on_screen(top, height, screen.height_in_pixels);
        let image = x.get_image(
            ImageFormat::Z_PIXMAP,
            screen.root,
            left,
            top,
            width,
            height,
            !0,
        )?;
        let mut pixels = image.reply()?.data;
        for pixel in pixels.as_chunks_mut().0 {
            let [_, red, green, blue] = u32::from_ne_bytes(*pixel).to_be_bytes();
            *pixel = [red, green, blue, u8::MAX];
        }
        std::fs::write(&file, pixels)?;
        Ok(RawImage {
            width: width.into(),
            height: height.into(),
            file,
        })
    }
}

/// For any host and any display's number. Without the cookie, other users could read the screen.
fn authority_entry(cookie: &[u8; 16]) -> Vec<u8> {
    let mut entry = vec![0xff, 0xff];
    for field in [&[][..], &[], COOKIE_KIND.as_bytes(), cookie] {
        entry.extend((field.len() as u16).to_be_bytes());
        entry.extend(field);
    }
    entry
}

impl Server {
    fn start(
        mut xvfb: Command,
        [width, height]: [u16; 2],
        authority: &Path,
        log: &Path,
    ) -> Result<Self> {
        // Left to choose, Xvfb tries 0 first, and may take a desktop's socket away.
        let number = 1000 + getrandom::u32().map_err(|error| error.to_string())? % 50_000;
        xvfb.arg(format!(":{number}"))
            .args(["-screen", "0", &format!("{width}x{height}x24")])
            .args([
                "-displayfd",
                "1",
                "-nolisten",
                "tcp",
                "-nocursor",
                "-s",
                "0",
                "-dpi",
                "96",
                "-auth",
            ])
            .arg(authority)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(std::fs::File::create(log)?);
        let (group, mut process) = Group::spawn(&mut xvfb)?;
        let output = process.stdout.take().ok_or("it has no output")?;
        let server = Self {
            number,
            group: Some(group),
            process,
        };
        match first_line(output).is_some_and(|line| line.trim() == number.to_string()) {
            true => Ok(server),
            false => Err(
                format!("it did not start\n{}", tail(&std::fs::read_to_string(log)?))
                    .trim()
                    .into(),
            ),
        }
    }

    fn name(&self) -> String {
        format!(":{}", self.number)
    }
}

/// The server prints its number once it takes connections.
fn first_line(output: impl Read + Send + 'static) -> Option<String> {
    let (sender, receiver) = mpsc::channel::<Option<io::Result<String>>>();
    std::thread::spawn(move || sender.send(BufReader::new(output).lines().next()));
    receiver.recv_timeout(START_LIMIT).ok()??.ok()
}

impl Drop for Server {
    fn drop(&mut self) {
        let was_running = matches!(self.process.try_wait(), Ok(None));
        self.group.take();
        let _ = self.process.wait();
        if was_running {
            let _ = std::fs::remove_file(format!("/tmp/.X11-unix/X{}", self.number));
        }
    }
}
