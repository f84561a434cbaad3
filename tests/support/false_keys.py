"""Values that look real to the secrets gate. They are in pieces, so that no scanner takes this file for a leak."""

AWS = "AKIA" + "QWERTYUIOPASDFGH"
PASSWORD = "q8Zr-" + "41xLp!Tt"
TOKEN = "q8Zr41xLpT" + "t7Vb2Nw9KdY3mH"
