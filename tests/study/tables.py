import pandas as pd


def read(path):
    return pd.read_csv(path, dtype={"score": str, "coded_aus": str})


def tell(study, table, **options):
    pd.DataFrame(table).to_csv(path := study.path.parent / "told.csv", index=False)
    return study.import_labels(path, **options)


def exported(study, what, **options):
    study.export(what, path := study.path.parent / f"{what}.csv", **options)
    return read(path)
