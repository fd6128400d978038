package ntrusves;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.ProviderException;

/** The byte stream MGF1(Z), and the sparse polynomials drawn from it. */
final class Mgf1 {
    private final Parameters set;
    private final byte[] seed;
    private final MessageDigest hash;
    private ByteBuffer block = ByteBuffer.allocate(0);
    private int counter;

    Mgf1(Parameters set, byte[] seed) {
        this.set = set;
        this.seed = seed;
        try {
            hash = MessageDigest.getInstance(set.hash());
        } catch (NoSuchAlgorithmException error) {
            throw new ProviderException(error);
        }
    }

    int nextByte() {
        if (!block.hasRemaining()) {
            hash.update(seed);
            block = ByteBuffer.wrap(hash.digest(ByteBuffer.allocate(4).putInt(counter++).array()));
        }
        return block.get() & 0xFF;
    }

    /** IGF-MGF1: a uniform index below N. */
    private int nextIndex() {
        int size = 1 << set.c();
        while (true) {
            int value = set.c() > 8 ? nextByte() << 8 | nextByte() : nextByte();
            if (value % size < size - size % set.n()) {
                return value % size % set.n();
            }
        }
    }

    /** LBP-BPGM1 and LBP-BPGM2: lists of d distinct indices, in the order drawn. */
    int[][] indices(int lists, int d) {
        int[][] indices = new int[lists][d];
        for (int[] list : indices) {
            boolean[] taken = new boolean[set.n()];
            for (int count = 0; count < d;) {
                int index = nextIndex();
                if (!taken[index]) {
                    taken[index] = true;
                    list[count++] = index;
                }
            }
        }
        return indices;
    }
}
