# Two devices that adb cannot use: the one on port 6001 never accepts a key, and the one on 6002 says nothing.
import os
import socket
import struct

AUTH, TOKEN = 0x48545541, 1

locked, silent = (socket.create_server(("127.0.0.1", port)) for port in (6001, 6002))
while True:
    link, _ = locked.accept()
    while len(head := link.recv(24, socket.MSG_WAITALL)) == 24:
        _, kind, _, length, _, _ = struct.unpack("<6I", head)
        link.recv(length, socket.MSG_WAITALL)
        # After its public key, adb waits for the user's answer.
        if kind != 3:
            token = os.urandom(20)
            link.send(struct.pack("<6I", AUTH, TOKEN, 0, len(token), sum(token), AUTH ^ 0xFFFFFFFF) + token)
