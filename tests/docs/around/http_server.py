import http.client
import http.server
import os
import threading

import hookseal

# EXAMPLE


def status_of(headers):
    with http.server.HTTPServer(("127.0.0.1", 0), globals()["Handler"]) as server:
        threading.Thread(target=server.handle_request).start()
        connection = http.client.HTTPConnection(*server.server_address)
        connection.request("POST", "/", b"{}", headers)
        return connection.getresponse().status


assert status_of(hookseal.Signer(os.environ["WEBHOOK_SECRET"]).sign(b"{}")) == 204
assert status_of({}) == 401
