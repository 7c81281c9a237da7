"""The guest book's API: GET lists the notes, and POST adds one."""

import json

import psycopg


async def read(receive):
    message = await receive()
    return message["body"] + (await read(receive) if message.get("more_body") else b"")


async def app(scope, receive, send):
    if scope["type"] != "http":
        return
    with psycopg.connect("host=db user=postgres") as db:
        db.execute("CREATE TABLE IF NOT EXISTS notes (id serial, text text NOT NULL)")
        if scope["method"] == "POST":
            note = json.loads(await read(receive))
            db.execute("INSERT INTO notes (text) VALUES (%s)", [note["text"]])
        notes = [text for (text,) in db.execute("SELECT text FROM notes ORDER BY id")]
    headers = [(b"content-type", b"application/json")]
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    await send({"type": "http.response.body", "body": json.dumps(notes).encode()})
