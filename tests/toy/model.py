"""The toy of ctcheck/controls/control.c."""

from hashlib import shake_256


def xor(a, b):
    return bytes(x ^ y for x, y in zip(a, b, strict=True))


class Model:
    def __init__(self, parameters):
        pass

    def keypair(self, randombytes):
        sk = randombytes(32)
        return shake_256(sk).digest(32), sk

    def enc(self, pk, randombytes):
        m = randombytes(32)
        hashed = shake_256(m + pk).digest(64)
        return xor(m, pk) + hashed[:32], hashed[32:]

    def dec(self, sk, ct):
        pk = shake_256(sk).digest(32)
        again, ss = self.enc(pk, lambda _: xor(ct[:32], pk))
        return ss if again == ct else self.rejection_secret(sk, ct)

    def rejection_secret(self, sk, ct):
        return shake_256(sk + ct).digest(32)

    def kernel(self, name, operands):
        return [sum(operands[0]) % 97]
