#include "apply/saver.h"

#include <sys/stat.h>
#include <unistd.h>

#include "format/readout_file.h"

Digest file_digest(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return (Digest){0};
    Hasher hasher;
    hasher_start(&hasher);
    Input input;
    Error unreadable;
    for (bool open = input_open(&input, path, &unreadable);
         open && input_more(&input, &unreadable) == READ_OK; input.start = input.end)
        hasher_add(&hasher, input_unread(&input).text, input_unread(&input).length);
    input_close(&input);
    return hasher_finish(&hasher);
}

void saver_follow(Saver *saver, const Digest *loaded)
{
    Digest found = file_digest(saver->path);
    if (digest_equal(&found, loaded))
        saver->known = found;
}

static bool is_same_file(const char *one, const char *other)
{
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static bool may_replace(const Saver *saver)
{
    Digest found = file_digest(saver->path);
    return digest_equal(&found, &saver->known) || digest_equal(&found, &(Digest){0});
}

static bool write_to(Output *output, const char *path, const Spec *spec, const Readout *readout,
                     Error *error)
{
    return output_open(output, path, error) && readout_write(output, spec, readout, error) &&
           output_flush(output, error);
}

static bool save_beside(Saver *saver, const Applier *applier, const Readout *readout, Error *error)
{
    Buffer path = {0};
    Output output = {0};
    buffer_printf(&path, "%s.adapted", saver->path);
    bool ok = buffer_check(&path, error) &&
              write_to(&output, path.data, &applier->spec, readout, error) &&
              output_commit(&output, error);
    if (ok && !saver->told)
        report_failure(applier->options.reporter,
                       "%s: was replaced during this run, so it is left alone, and what --adapt "
                       "has learned is saved in %s",
                       saver->path, path.data);
    saver->told |= ok;
    output_close(&output);
    buffer_free(&path);
    return ok;
}

bool saver_save(Saver *saver, Applier *applier, Error *error)
{
    const Adapter *adapter = applier->kept.adapter;
    const Readout *readout = adapter ? adapter_readout(adapter) : &applier->predictor->readout;
    Output output;
    bool ok = write_to(&output, saver->path, &applier->spec, readout, error);
    /* The slow steps come first, so that the last look is just before the rename. */
    Digest written = output.temporary ? file_digest(output.temporary) : (Digest){0};
    if (ok && output.temporary)
        (void)fsync(output.fd);
    bool own = is_same_file(saver->path, applier->options.readout_path);
    bool ours = ok && may_replace(saver);
    ok = ours ? output_commit(&output, error) : ok && save_beside(saver, applier, readout, error);
    output_close(&output);
    if (ok && ours) {
        saver->known = written;
        saver->told = false;
        if (own)
            applier->kept.readout = readout_fingerprint(readout);
    }
    return ok;
}
