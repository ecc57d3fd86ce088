/* ---- Finding nodes, clips, morphs and pieces by name. */

static const char *name_at(const snw_model *model, uint32_t stored) {
    return (const char *)model->sections[NAMES] + u32(stored);
}

static int is_same(const char *one, const char *other) {
    for (; *one == *other; one++, other++)
        if (!*one) return 1;
    return 0;
}

const char *snw_node_name(const snw_model *model, int node) {
    return name_at(model, ((const file_node *)model->sections[NODES])[node].name);
}

const char *snw_morph_name(const snw_model *model, int morph) {
    return snw_node_name(model, model->first_morph + morph);
}

const char *snw_piece_name(const snw_model *model, int piece) {
    return name_at(model, ((const uint32_t *)model->pieces)[piece]);
}

static const char *clip_text(const snw_model *model, uint32_t stored) {
    return (const char *)model->clip_names + u32(stored);
}

static const char *clip_name(const snw_model *model, int clip) {
    return clip_text(model, ((const file_clip *)model->sections[CLIPS])[clip].name);
}

static int find(const snw_model *model, const char *name, int count,
                const char *name_of(const snw_model *, int)) {
    for (int at = 0; at < count; at++)
        if (is_same(name_of(model, at), name)) return at;
    return -1;
}

int snw_find_node(const snw_model *model, const char *name) {
    return find(model, name, model->first_morph, snw_node_name);
}

int snw_find_clip(const snw_model *model, const char *name) {
    return find(model, name, model->clip_count, clip_name);
}

int snw_find_morph(const snw_model *model, const char *name) {
    return find(model, name, model->morph_count, snw_morph_name);
}

int snw_find_piece(const snw_model *model, const char *name) {
    return find(model, name, model->piece_count, snw_piece_name);
}

int snw_node_parent(const snw_model *model, int node) {
    const int parent = u16(((const file_node *)model->sections[NODES])[node].parent);
    return parent == NONE ? -1 : parent;
}
