package ntrusves;

import java.io.ByteArrayOutputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.security.InvalidKeyException;

/**
 * As much DER as the keys need; the JDK has no public API for it. Reading is lenient: Keys encodes
 * what it read again, and demands the same bytes.
 */
final class Der {
    static final int INTEGER = 2, BIT_STRING = 3, OCTET_STRING = 4, IA5_STRING = 22, SEQUENCE = 48;

    private Der() {}

    static byte[] join(byte[]... parts) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        for (byte[] part : parts) {
            out.writeBytes(part);
        }
        return out.toByteArray();
    }

    /** For contents below 64 KiB. */
    static byte[] write(int tag, byte[]... parts) {
        byte[] contents = join(parts);
        int n = contents.length;
        int[] head = n < 128 ? new int[] {tag, n}
                   : n < 256 ? new int[] {tag, 0x81, n} : new int[] {tag, 0x82, n >> 8, n};
        return join(Ring.encode(head, 1), contents);
    }

    /** The contents of the next elements, which must have these tags. */
    static byte[][] read(byte[] der, int offset, int... tags) throws InvalidKeyException {
        byte[][] contents = new byte[tags.length][];
        try {
            ByteBuffer in = ByteBuffer.wrap(der);
            in.get(new byte[offset]);
            for (int i = 0; i < tags.length; i++) {
                if (in.get() != tags[i]) {
                    throw new InvalidKeyException("not an NTRUSVES key of this kind in DER");
                }
                int first = in.get() & 0xFF;
                contents[i] = new byte[first == 0x82 ? in.getChar()
                                     : first == 0x81 ? in.get() & 0xFF : first];
                in.get(contents[i]);
            }
        } catch (BufferUnderflowException error) {
            throw new InvalidKeyException("the key's DER is cut short");
        }
        return contents;
    }

    /** The same, within a SEQUENCE. */
    static byte[][] sequence(byte[] der, int offset, int... tags) throws InvalidKeyException {
        return read(read(der, offset, SEQUENCE)[0], 0, tags);
    }
}
