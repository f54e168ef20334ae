"""REST, the WebSocket and the page. A route parses, authorises, calls one use case and formats."""
