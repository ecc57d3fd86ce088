/* ---- Clips of a .sna file. A curve is a track whose keys take only the bits that they need. */

/* The keys of a track, or of a curve. */
typedef struct {
    const uint8_t *start;
    int count;
    int frame_bits, value_bits; /* Of a curve. One with a key in each frame stores no frames. */
} key_list;

static inline int bits_for_frames(int frames) {
    int bits = 0;
    while ((frames - 1) >> bits) bits++;
    return bits;
}

static inline key_list keys_of(const file_curve *curve, const uint8_t *start, int frames,
                               int frame_bits) {
    const key_list keys = {start, u16(curve->keys), u16(curve->keys) == frames ? 0 : frame_bits,
                           curve->bits};
    return keys;
}

static inline uint32_t curve_bytes(key_list keys) {
    return (uint32_t)(keys.count * (keys.frame_bits + keys.value_bits) + 7) / 8;
}

/* The bits from `first` on, at the top of a word. */
static inline uint32_t bits_from(const uint8_t *bytes, int first) {
    const uint8_t *at = bytes + (first >> 3);
    const uint32_t word = (uint32_t)at[0] << 24 | (uint32_t)(at[1] << 16 | at[2] << 8 | at[3]);
    return word << (first & 7);
}

SPECIALISED int key_frame(key_list keys, int key, int is_curve) {
    if (!is_curve) return u16(((const file_key *)(const void *)keys.start)[key].frame);
    if (!keys.frame_bits) return key;
    return (int)(bits_from(keys.start, key * (keys.frame_bits + keys.value_bits)) >>
                 (32 - keys.frame_bits));
}

SPECIALISED int key_value(key_list keys, int key, int is_curve) {
    if (!is_curve) return (int16_t)u16(((const file_key *)(const void *)keys.start)[key].value);
    const int first = key * (keys.frame_bits + keys.value_bits) + keys.frame_bits;
    return (int32_t)bits_from(keys.start, first) >> (32 - keys.value_bits);
}

static int is_curve_sound(const file_curve *curve, int frames, section bits, uint32_t *taken) {
    const key_list keys = keys_of(curve, bits.start + *taken, frames, bits_for_frames(frames));
    if (keys.count < 1 || keys.count > frames || curve->bits < 1 || curve->bits > MOST_BITS)
        return 0;
    if (curve->exponent < -MOST_EXPONENT || curve->exponent > MOST_EXPONENT) return 0;
    if (!take(taken, curve_bytes(keys), bits.count - BYTES_AFTER_BITS)) return 0;
    for (int key = 1; key < keys.count; key++)
        if (key_frame(keys, key - 1, 1) >= key_frame(keys, key, 1)) return 0;
    return 1;
}

static int are_curves_sound(const snw_model *clips, const section *found) {
    const file_clip *clip = clips->sections[CLIPS];
    const file_curve *curve = clips->sections[TRACKS];
    const uint32_t channels = CHANNELS * (uint32_t)clips->clip_nodes + found[MORPHS].count;
    uint32_t curves = 0, bytes = 0;
    if (found[BITS].count < BYTES_AFTER_BITS) return 0;
    for (uint32_t at = 0; at < clips->counts[CLIPS]; at++, clip++) {
        if (!is_clip_sound(clips, clip, found[NAMES].count, &curves, bytes)) return 0;
        for (int left = u16(clip->tracks); left > 0; left--, curve++) {
            if (u16(curve->channel) >= channels) return 0;
            if (!is_curve_sound(curve, u16(clip->frames), found[BITS], &bytes)) return 0;
        }
    }
    return 1;
}

/* FNV-1a. */
static uint32_t add_to_checksum(uint32_t sum, uint8_t byte) { return (sum ^ byte) * 0x01000193u; }

/* Of each joint's name, with its zero, and the rest of its record. */
static uint32_t skeleton_checksum(const snw_model *model) {
    const file_node *node = model->sections[NODES];
    uint32_t sum = 0x811c9dc5u;
    for (int left = model->node_count; left > 0; left--, node++) {
        if (node->role != JOINT) continue;
        const uint8_t *name = (const uint8_t *)model->sections[NAMES] + u32(node->name);
        do sum = add_to_checksum(sum, *name);
        while (*name++);
        for (size_t at = sizeof node->name; at < sizeof *node; at++)
            sum = add_to_checksum(sum, ((const uint8_t *)node)[at]);
    }
    return sum;
}

/* No vertex is farther from the box around its nodes, unless they are scaled up. */
static float girth_of(const snw_model *model) {
    float girth = 0.0f;
    for (snw_part part = {0}; snw_next_part(model, &part);) {
        for (int vertex = 0; vertex < part.vertex_count; vertex++) {
            float sum = 0.0f;
            for (int which = 0; which < (part.tables ? part.tables : part.node_count); which++) {
                snw_point point;
                snw_get_point(model, &part, vertex, which, &point);
                const float p[3] = {point.position[0], point.position[1], point.position[2]};
                sum = square_root(dot(p, p[0], p[1], p[2])) + (part.tables ? 0.0f : sum);
                if (sum > girth) girth = sum;
            }
        }
    }
    return girth * model->step;
}

/* A compiler would turn an assignment into a call of memcpy. */
static void copy_model(volatile snw_model *to, const snw_model *from) {
    for (size_t at = 0; at < sizeof *from; at++)
        ((volatile char *)to)[at] = ((const char *)from)[at];
}

snw_status snw_open_clips(snw_model *clips, const snw_model *model, const void *buffer,
                          size_t size) {
    const file_header *header = buffer;
    section found[TAGS];
    snw_model opened;
    copy_model(&opened, model);
    const snw_status status = find_sections(buffer, size, IN_CLIPS, found);
    if (status != SNW_OK) return status;
    const file_skeleton *skeleton = (const void *)found[SKELETON].start;
    if (found[SKELETON].count != 1 || u32(skeleton->nodes) > NONE / CHANNELS) return SNW_DAMAGED;
    opened.are_clips_apart = 1;
    opened.clip_nodes = (int)u32(skeleton->nodes);
    opened.sections[CLIPS] = found[CLIPS].start;
    opened.counts[CLIPS] = found[CLIPS].count;
    opened.sections[TRACKS] = found[CURVES].start ? found[CURVES].start : buffer;
    opened.counts[TRACKS] = found[CURVES].count;
    opened.sections[KEYS] = found[BITS].start;
    if (!are_curves_sound(&opened, found) || !take_clip_extras(&opened, found) ||
        !are_all_named(found[MORPHS], found[NAMES].count))
        return SNW_DAMAGED;
    if (u32(skeleton->checksum) != skeleton_checksum(model) ||
        opened.clip_nodes > model->first_morph ||
        f32(header->units_per_metre) != model->units_per_metre)
        return SNW_OTHER_SKELETON;
    /* The boxes hold the nodes, and the body whose step the file has. */
    if (f32(header->step) != model->step) opened.bounds_margin = girth_of(model);
    copy_model(clips, &opened);
    return SNW_OK;
}
