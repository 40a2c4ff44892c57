"""A TCP relay on loopback that delays each direction, as distance does, without limiting the throughput."""

import asyncio
import contextlib
import threading
import time

Chunks = asyncio.Queue[tuple[float, bytes]]


async def receive(reader: asyncio.StreamReader, chunks: Chunks, delay: float) -> None:
    with contextlib.suppress(ConnectionError):
        while chunk := await reader.read(1 << 16):
            chunks.put_nowait((time.monotonic() + delay, chunk))
    chunks.put_nowait((0, b""))


async def deliver(chunks: Chunks, writer: asyncio.StreamWriter) -> None:
    with contextlib.closing(writer):
        while True:
            due, chunk = await chunks.get()
            if not chunk or writer.is_closing():
                return
            await asyncio.sleep(due - time.monotonic())
            writer.write(chunk)


async def carry(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, delay: float) -> None:
    chunks = Chunks()
    await asyncio.gather(receive(reader, chunks, delay), deliver(chunks, writer))


def start(to_port: int, delay: float) -> int:
    """Gives its port. It runs until this process ends."""

    async def relay(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", to_port)
        await asyncio.gather(carry(reader, far_writer, delay), carry(far_reader, writer, delay))

    loop = asyncio.new_event_loop()
    server = loop.run_until_complete(asyncio.start_server(relay, "127.0.0.1", 0))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return int(server.sockets[0].getsockname()[1])
