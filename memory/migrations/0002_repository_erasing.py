from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memory", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="repository",
            name="erasing",
            field=models.BooleanField(default=False, help_text="It is only waiting for its rows to be deleted."),
        ),
    ]
