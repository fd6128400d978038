// Which bytes of a secret key anyone can compute from the public key.
#ifndef KEMBENCH_KEY_PARTS_H
#define KEMBENCH_KEY_PARTS_H

#include <vector>

#include "subject.h"

// A victim's key pair, with a ciphertext and its secret, and a stranger's.
class KeyParts {
  public:
    explicit KeyParts(Values of_victim);

    // Public are: what the manifest declares so, copies of a part of pk, its common digests, and
    // whatever enc leaves on its stack, for enc knows only pk. Everything else counts as secret.
    [[nodiscard]] bool is_public(size_t byte) const {
        return public_[byte];
    }

    [[nodiscard]] Bytes secret_of(const Bytes &sk) const;

    // What a stranger can make: the victim's public parts, and the secret parts of another key.
    [[nodiscard]] Bytes forged_key() const;

    const Values victim;

  private:
    const Values stranger_;
    std::vector<bool> public_;
};

#endif
