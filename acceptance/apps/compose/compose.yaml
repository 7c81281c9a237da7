# `web` passes each connection on to `store`, which serves the files of its volume.
services:
  store:
    build: .
    command: sh -c '[ -e /data/index.html ] || echo first >/data/index.html; exec httpd -f -h /data'
    volumes: [data:/data]
  web:
    build: .
    command: nc -ll -p 80 -e nc store 80
    ports: ["8080:80"]
    depends_on: [store]
volumes:
  data:
