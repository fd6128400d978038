#include "declared.h"

#include <fstream>

#include "subject.h"

Declared read_declared() {
    const std::string path = folder + "/declared";
    std::ifstream file(path);
    Declared declared;
    size_t ranges = 0;
    size_t packings = 0;
    file >> declared.strength >> ranges >> packings;
    declared.public_in_sk.resize(ranges);
    for (ByteRange &range : declared.public_in_sk) {
        file >> range.offset >> range.length;
    }
    declared.packed_in_ct.resize(packings);
    for (Packing &packing : declared.packed_in_ct) {
        file >> packing.first_bit >> packing.count >> packing.width >> packing.modulus >>
            packing.big_endian >> packing.is_signed;
    }
    if (!file) {
        die("cannot read %s", path.c_str());
    }
    return declared;
}
